#pragma once

#include <optional>
#include <vector>

#include "strida/array.hpp"

namespace strida {

struct ReshapeOptions {
  std::optional<bool> copy = {};  ///< Left out: only when no view exists. False: an error then.
};
/// The same elements in C order under a new shape, in which one extent may be -1.
Array reshape(const Array& x, const Shape& shape, const ReshapeOptions& options = {});

// These give views, which write through to `x`.
Array permute_dims(const Array& x, const Dims& axes);
Array matrix_transpose(const Array& x);
Array moveaxis(const Array& x, const Axes& source, const Axes& destination);
Array expand_dims(const Array& x, const Axes& axis = 0);
/// Drops the named axes of extent 1, or all of them.
Array squeeze(const Array& x, const Axes& axis = {});
/// A write to a view in which elements repeat is refused.
Array broadcast_to(const Array& x, const Shape& shape);

struct FlipOptions {
  Axes axis = {};
};
Array flip(const Array& x, const FlipOptions& options = {});

Shape broadcast_shapes(const std::vector<Shape>& shapes);
std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);

/// A new array in C order that shares nothing with `x`.
Array copy(const Array& x);
/// `x` if it is in C order already, else such a copy. A 0-d array stays 0-d.
Array ascontiguousarray(const Array& x);

struct JoinOptions {
  std::optional<int> axis = 0;  ///< For `concat`, `std::nullopt` flattens the arrays first.
};
Array concat(const std::vector<Array>& arrays, const JoinOptions& options = {});
Array stack(const std::vector<Array>& arrays, const JoinOptions& options = {});

}  // namespace strida
