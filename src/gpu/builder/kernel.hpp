#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/builder/memory.hpp"

// What the builder records and the printers read. All that the device lacks is already lowered.

namespace strida::gpu {

constexpr int word_bytes = 4;
constexpr int word_bits = 32;

constexpr int register_bytes(Type type) { return is_wide(type) ? 8 : word_bytes; }
/// The unsigned type of the same width.
constexpr Type unsigned_type(Type type) { return is_wide(type) ? Type::u64 : Type::u32; }

/// As WGSL spells it.
constexpr std::string_view type_name(Type type) {
  constexpr std::string_view names[] = {"bool", "i32", "u32", "i64", "u64", "f32", "f64"};
  return names[static_cast<int>(type)];
}

// clang-format off
enum class Opcode : uint8_t {
  // These have no operands, and may be used anywhere in the kernel.
  constant, scalar_word, thread_index, group_index,

  add, subtract, multiply, divide, remainder, bit_and, bit_or, bit_xor, shift_left, shift_right,
  equal, not_equal, less, less_equal, negate, bit_not, logical_not, select, convert, bitcast,
  min, max, abs, floor, ceil, trunc, round, sqrt, fma, count_ones, leading_zeros, trailing_zeros,
  to_float16, from_float16,
  ballot, shuffle, call, read_variable, load, component, atomic, compare_exchange,

  // These give no value, though a variable is named by its declaration.
  declare_variable, assign_variable, store, barrier, subgroup_barrier,
  begin_if, begin_else, begin_loop, exit_loop, end_block,
};
// clang-format on

constexpr bool is_leaf(Opcode opcode) { return opcode <= Opcode::group_index; }
constexpr bool gives_value(Opcode opcode) { return opcode < Opcode::declare_variable; }

struct Statement {
  Opcode opcode;
  Type type = Type::u32;
  /// A constant's bits, the place of a scalar word or a component, or an `Atomic`.
  Bits immediate = 0;
  /// An access sees this storage as an array of pieces of `bytes`. Its first operand picks one.
  int storage = -1;
  int bytes = 0;
  std::string callee;
  std::vector<int> operands;  ///< Places of earlier statements.

  /// The registers that a load or store moves.
  int components() const { return bytes > register_bytes(type) ? bytes / register_bytes(type) : 1; }
};

/// What lies behind a `Memory`.
struct Storage {
  enum class Space : uint8_t { input, output, group, thread, table };

  Space space;
  Type cell;      ///< Narrow elements and pairs are kept in u32 cells.
  int cells = 0;  ///< Unknown for a buffer.
  bool has_atomics = false;
  std::vector<uint32_t> contents;  ///< Of a table.

  bool is_buffer() const { return space == Space::input || space == Space::output; }
};

struct Kernel {
  /// The scalar words that every launch begins with.
  enum FixedWord : uint8_t { zero_word, group_count_word, fixed_words };

  std::string name;
  int group_size;
  int scalar_words;
  std::vector<Storage> storages;  ///< The buffers come first, in the order of their bindings.
  std::vector<Statement> statements;
};

}  // namespace strida::gpu
