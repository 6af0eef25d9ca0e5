#pragma once

#include <optional>

#include "gpu/builder/control.hpp"
#include "gpu/builder/memory.hpp"
#include "graph/ops.hpp"

namespace strida::gpu {

/// Part of a reduction: a value and, for `arg*`, where it was found.
struct Partial {
  Value value;
  std::optional<Value> position = {};
};

/// The algebra of one reduction's partial results.
class Accumulator {
 public:
  /// Positions are u32 or u64.
  Accumulator(Reduction reduction, DType operand, Type position_type);

  /// The value that a partial result holds for one element.
  Value term(Value element) const;

  Partial identity() const;
  Partial only_if(Value condition, const Partial& partial) const;
  Partial merge(const Partial& a, const Partial& b) const;
  /// As a tree, which bounds the rounding error.
  Partial merge_all(std::vector<Partial> partials) const;

  /// Merges over teams of `size` threads, whose indices are `spacing` apart, and gives each thread
  /// its team's result. The whole group must call it. `scratch` holds 2 u64s for each thread.
  Partial merge_across_team(Partial partial, int size, int spacing,
                            const std::function<Memory()>& scratch) const;

  /// As one or two u64s, `stride` apart.
  void save(const Memory& memory, Value index, Value stride, const Partial& partial) const;
  Partial restore(const Memory& memory, Value index, Value stride) const;

 private:
  Reduction reduction_;
  DType operand_;
  /// Of the values. `arg*` of floats compares integer keys, which costs less than minding NaN.
  DType dtype_;
  Type position_type_;
};

}  // namespace strida::gpu
