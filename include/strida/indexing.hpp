#pragma once

#include <optional>
#include <vector>

#include "strida/array.hpp"

// Negative indices count from the end. One that is out of range raises IndexError, at the latest
// when a result that depends on it is read; in a write it raises at the call, and nothing changes.

namespace strida {

/// What becomes of an index out of range. `clip` takes every negative index as 0.
enum class IndexMode : uint8_t { raise, wrap, clip };

struct IndexOptions {
  IndexMode mode = IndexMode::raise;
};

struct TakeOptions {
  std::optional<int> axis = {};  ///< Left out: `x` is flattened.
  IndexMode mode = IndexMode::raise;
};
/// The slices of `x` at `indices`, whose axes take the place of `axis`.
Array take(const Array& x, const Array& indices, const TakeOptions& options = {});

struct TakeAlongOptions {
  int axis = -1;
};
/// `out[i, j] = x[i, indices[i, j]]` for axis 1. The other axes broadcast.
Array take_along_axis(const Array& x, const Array& indices, const TakeAlongOptions& options = {});

/// Writes `values`, repeated as often as needed, at positions of `x` counted in C order.
void put(const Array& x, const Array& indices, const ArrayLike& values,
         const IndexOptions& options = {});
/// Writes `values`, broadcast, to the elements that `take_along_axis` reads.
void put_along_axis(const Array& x, const Array& indices, const ArrayLike& values,
                    const TakeAlongOptions& options = {});

struct SliceOptions {
  std::optional<int> axis = {};  ///< Left out: `x` is flattened.
};
/// The slices of `x` where the 1-d `condition` is nonzero. It may end before the axis does.
Array compress(const Array& condition, const Array& x, const SliceOptions& options = {});
/// The same with both flattened.
Array extract(const Array& condition, const Array& x);
/// Each slice of `x`, `repeats` times in a row: one count for all, or one for each.
Array repeat(const Array& x, const ArrayLike& repeats, const SliceOptions& options = {});

// Between positions in C order and one array of coordinates for each axis. Both throw ValueError at
// the call for what lies outside the shape, negative numbers included.
std::vector<Array> unravel_index(const Array& indices, const Shape& shape);
Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape,
                        const IndexOptions& options = {});

struct OneHotOptions {
  std::optional<DType> dtype = {};  ///< Left out: the default float.
  int axis = -1;                    ///< Of the classes, in the result.
};
/// 1 at each label's place on a new axis, else 0. A label outside [0, classes) gives only zeros.
Array one_hot(const Array& labels, int64_t classes, const OneHotOptions& options = {});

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
