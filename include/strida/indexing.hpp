#pragma once

#include <optional>

#include "strida/array.hpp"

// Negative indices count from the end. One that is out of range raises IndexError, at the latest
// when a result that depends on it is read.

namespace strida {

struct TakeOptions {
  std::optional<int> axis = {};  ///< Left out: `x` is flattened.
};
/// The slices of `x` at `indices`, whose axes take the place of `axis`.
Array take(const Array& x, const Array& indices, const TakeOptions& options = {});

struct TakeAlongOptions {
  int axis = -1;
};
/// `out[i, j] = x[i, indices[i, j]]` for axis 1. The other axes broadcast.
Array take_along_axis(const Array& x, const Array& indices, const TakeAlongOptions& options = {});

enum class ScatterReduce : uint8_t { sum, prod, min, max, mean };

struct ScatterOptions {
  int axis = 0;
  std::optional<ScatterReduce> reduce = {};  ///< Left out: overwrite, and the last update wins.
  bool include_self = true;  ///< Whether an element that is updated counts in its own reduction.
};
/// A copy of `x` with `out[i, indices[i, j]]` combined with `updates[i, j]`, for axis 1.
///
/// `indices` has the rank of `x`, or is 1-d and picks whole slices. It and `updates` broadcast
/// against the other axes of `x`. The result has the dtype of `x`; an integer mean rounds down.
Array scatter(const Array& x, const Array& indices, const ArrayLike& updates,
              const ScatterOptions& options = {});

}  // namespace strida
