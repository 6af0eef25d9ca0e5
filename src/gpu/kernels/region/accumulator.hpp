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
struct Accumulator {
  Reduction reduction;
  DType dtype;         ///< Of the values.
  Type position_type;  ///< u32 or u64.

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
};

}  // namespace strida::gpu
