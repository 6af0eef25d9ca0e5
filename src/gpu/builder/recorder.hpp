#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "core/error.hpp"
#include "gpu/builder/abilities.hpp"
#include "gpu/builder/kernel.hpp"

// The builder's own machinery. Kernels include value.hpp, control.hpp and memory.hpp instead.

namespace strida::gpu {

/// While one exists, the builder's functions on this thread append to its kernel.
struct Recorder {
 public:
  Recorder(Kernel& target, const Abilities& device);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  static Recorder& current();
  static bool is_active();

  // These need no kernel.
  static Value from_bits(Type type, Bits bits) { return {Value::Origin::constant, type, bits}; }
  static Value argument(Type type, Bits word) { return {Value::Origin::argument, type, word}; }
  static Memory memory(int storage, DType dtype) { return {storage, dtype}; }
  static std::optional<Scalar> plain_number(const Value& value);
  static std::optional<Bits> constant_bits(const Value& value);

  Value append(Statement statement, const Values& operands);
  /// The one statement of this kind in the kernel.
  Value leaf(Opcode opcode, Type type, Bits immediate = 0);

  /// A 64-bit integer on a device that has none.
  Value pair(Type type, const Value& low, const Value& high);
  /// Word 0 or 1 of a 64-bit value, where that takes no statement.
  std::optional<Value> known_word(const Value& wide, int word) const;

  /// Values made between these two are unusable afterwards.
  void open_block();
  void close_block();

  Kernel& kernel;
  const Abilities& abilities;
  int loop_depth = 0;
  std::optional<Memory> shuffled_words, ballots;  ///< For emulated subgroups.

 private:
  int place_of(const Value& value);
  Value read_argument(const Value& argument);

  std::map<std::tuple<Opcode, Type, Bits>, Value> leaves_;
  std::vector<bool> in_scope_;
  std::vector<size_t> block_starts_;
};

inline Value emit(Opcode opcode, Type type, const Values& operands) {
  return Recorder::current().append({.opcode = opcode, .type = type}, operands);
}

/// Throws for a mistake in the kernel being built.
[[noreturn]] void reject_kernel(std::string_view problem);

constexpr DType dtype_of_register(Type type) {
  constexpr DType dtypes[] = {bool_, int32, uint32, int64, uint64, float32, float64};
  return dtypes[static_cast<int>(type)];
}

/// Gives a plain number this type, and checks that any other value has it.
Value with_type(const Value& value, Type type);

/// Gives all the values the type of the first that has one.
Type unify(std::initializer_list<Value*> values);

/// Whether values of this type are held as two words.
bool is_pair(Type type);

/// The group memory that the builder may take for itself on this device.
int subgroup_emulation_bytes(const Abilities& device);

Storage make_storage(Storage::Space space, DType dtype, int count = 0);

}  // namespace strida::gpu
