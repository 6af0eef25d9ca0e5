#pragma once

#include <optional>
#include <span>

#include "strida/dims.hpp"

namespace strida {

template <std::integral T>
constexpr T ceil_div(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}
template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// C order from offset 0.
Layout dense_layout(const Shape& shape);

/// The index of the element at a position in C order.
Dims coordinates_of(int64_t position, const Shape& shape);

/// Whether the elements are adjacent and in C order, at any offset.
bool is_contiguous(const Layout& layout);

/// Whether the layout visits each of the positions [0, size) exactly once, in any order.
bool covers_exactly(const Layout& layout, int64_t size);

/// Whether two indices may name one position, as after a broadcast.
bool may_repeat(const Layout& layout);

/// The number of elements when the broadcast axes are not counted.
int64_t distinct_size(const Layout& layout);

/// The lowest and highest position that a layout with elements visits.
struct Reach {
  int64_t first, last;
};
Reach reach(const Shape& shape, const Dims& strides, int64_t offset);
inline Reach reach(const Layout& layout) {
  return reach(layout.shape, layout.strides, layout.offset);
}

/// `dims[order[0]], dims[order[1]], ...`
Dims permuted(const Dims& dims, const Dims& order);
Layout permuted(const Layout& layout, const Dims& order);
Dims inverse_permutation(const Dims& order);

/// The axes from the largest stride to the smallest; ties keep their order.
Dims axes_by_stride(const Dims& strides);

/// These give nothing when no strides can express the result.
std::optional<Layout> broadcast(const Layout& layout, const Shape& shape);
std::optional<Layout> reshaped(const Layout& layout, const Shape& shape);

/// `view` picks elements, numbered in C order, of an array that is itself laid out by `base`.
/// Gives the layout that picks them from the memory behind `base`.
std::optional<Layout> compose(const Layout& view, const Layout& base);

/// Drops the axes of extent 1 and merges neighbours along which every operand steps evenly. Axes
/// on either side of `boundary` stay apart; the result is where that boundary then lies.
int merge_axes(Shape& shape, std::span<Dims* const> strides, int boundary = 0);

}  // namespace strida
