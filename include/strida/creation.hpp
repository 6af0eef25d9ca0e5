#pragma once

#include <initializer_list>
#include <optional>
#include <ranges>

#include "strida/array.hpp"

namespace strida {

/// What is left out comes from the input, or else is the default.
struct CreateOptions {
  std::optional<DType> dtype = {};
  std::optional<Device> device = {};
};

/// Copies host elements of type `dtype`, laid out by `layout` around `data`. Any nonzero byte of a
/// bool is true.
Array from_memory(const void* data, DType dtype, const Layout& layout,
                  const CreateOptions& options = {});

/// A 1-d copy of a vector, a span or the like.
template <std::ranges::contiguous_range Range>
  requires AnyElement<std::ranges::range_value_t<Range>>
Array asarray(const Range& values, const CreateOptions& options = {}) {
  return from_memory(std::ranges::data(values), dtype_of<std::ranges::range_value_t<Range>>,
                     {{static_cast<int64_t>(std::ranges::size(values))}, {1}}, options);
}
template <AnyElement T>
Array asarray(std::initializer_list<T> values, const CreateOptions& options = {}) {
  return asarray<std::initializer_list<T>>(values, options);
}
/// A number as a 0-d array; an array as it is, unless its dtype or device must change.
Array asarray(const ArrayLike& x, const CreateOptions& options = {});

Array empty(const Shape& shape, const CreateOptions& options = {});
Array zeros(const Shape& shape, const CreateOptions& options = {});
Array ones(const Shape& shape, const CreateOptions& options = {});
Array full(const Shape& shape, Scalar value, const CreateOptions& options = {});
Array empty_like(const Array& x, const CreateOptions& options = {});
Array zeros_like(const Array& x, const CreateOptions& options = {});
Array ones_like(const Array& x, const CreateOptions& options = {});
Array full_like(const Array& x, Scalar value, const CreateOptions& options = {});

/// `start, start + step, ...` up to but without `stop`.
Array arange(Scalar start, Scalar stop, Scalar step = 1, const CreateOptions& options = {});
Array arange(Scalar stop, const CreateOptions& options = {});

struct LinspaceOptions {
  std::optional<DType> dtype = {};
  std::optional<Device> device = {};
  bool endpoint = true;
};
/// `count` evenly spaced numbers from `start` to `stop`.
Array linspace(Scalar start, Scalar stop, int64_t count, const LinspaceOptions& options = {});

struct EyeOptions {
  std::optional<int64_t> n_cols = {};
  int64_t k = 0;  ///< The diagonal; positive is above the main one.
  std::optional<DType> dtype = {};
  std::optional<Device> device = {};
};
Array eye(int64_t n_rows, const EyeOptions& options = {});

}  // namespace strida
