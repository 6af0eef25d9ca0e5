#pragma once

#include "gpu/launch.hpp"

namespace strida::gpu {

/// An operation that many threads can apply to one total at once. Each starts from zero bits.
enum class Fold : uint8_t {
  add32,
  add64,
  max32,  ///< Unsigned, as is the next.
  max64,
  add_float32,  ///< The total has about twice the precision.
  add_float64,
};

bool has_fold(const Abilities& device, Fold fold);

constexpr int cell_bytes(Fold fold) { return fold == Fold::add32 || fold == Fold::max32 ? 4 : 8; }

/// The totals of a fold, in a buffer or in group memory.
class Cells {
 public:
  static Cells output(const Abilities& device, Launch& launch, Fold fold, Buffer& buffer);
  static Cells input(const Abilities& device, Launch& launch, Fold fold, const Buffer& buffer);
  /// They are zero after the next barrier.
  static Cells in_group(Fold fold, int count);

  /// A maximum then looks before it writes, which pays when most updates are already beaten.
  void read_first() { reads_first_ = true; }

  void update(Value cell, Value value) const;
  /// An unsigned integer, or a float at least as wide as the updates.
  Value load(Value cell) const;

 private:
  Cells(Fold fold, Memory memory) : fold_(fold), memory_(memory) {}

  void add_with_carry(Value cell, Value value) const;
  void add_to_float_pair(Value cell, Value value) const;

  Fold fold_;
  Memory memory_;
  bool reads_first_ = false;
};

/// Whether a total differs from the one it started with.
Value is_touched(Value total);

}  // namespace strida::gpu
