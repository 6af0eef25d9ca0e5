#include "core/layout.hpp"

#include <algorithm>
#include <cstdlib>

namespace strida {
namespace {

Layout merged(Layout layout) {
  Dims* const strides[] = {&layout.strides};
  merge_axes(layout.shape, strides);
  return layout;
}

}  // namespace

Dims coordinates_of(int64_t position, const Shape& shape) {
  Dims coordinates = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    coordinates[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return coordinates;
}

Layout dense_layout(const Shape& shape) {
  Layout layout{shape, shape};
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    layout.strides[axis] = stride;
    stride *= shape[axis];
  }
  return layout;
}

bool is_contiguous(const Layout& layout) {
  int64_t stride = 1;
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != stride) return layout.size() == 0;
    stride *= layout.shape[axis];
  }
  return true;
}

bool covers_exactly(const Layout& layout, int64_t size) {
  return layout.size() == size && !may_repeat(layout);
}

bool may_repeat(const Layout& layout) {
  if (is_contiguous(layout)) return false;
  const Dims order = axes_by_stride(layout.strides);
  int64_t spanned = 0;
  for (int place = layout.rank() - 1; place >= 0; --place) {
    const int64_t extent = layout.shape[order[place]];
    const int64_t stride = std::abs(layout.strides[order[place]]);
    if (extent > 1 && stride <= spanned) return true;
    spanned += (extent - 1) * stride;
  }
  return false;
}

int64_t distinct_size(const Layout& layout) {
  int64_t size = 1;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.strides[axis] != 0) size *= layout.shape[axis];
  }
  return size;
}

Reach reach(const Shape& shape, const Dims& strides, int64_t offset) {
  Reach visited{offset, offset};
  for (int axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? visited.first : visited.last) += (shape[axis] - 1) * strides[axis];
  }
  return visited;
}

Dims permuted(const Dims& dims, const Dims& order) {
  Dims result;
  for (const int64_t axis : order) result.push_back(dims[axis]);
  return result;
}

Layout permuted(const Layout& layout, const Dims& order) {
  return {permuted(layout.shape, order), permuted(layout.strides, order), layout.offset};
}

Dims inverse_permutation(const Dims& order) {
  Dims inverse = order;
  for (int place = 0; place < order.size(); ++place) inverse[order[place]] = place;
  return inverse;
}

Dims axes_by_stride(const Dims& strides) {
  Dims order;
  for (int axis = 0; axis < strides.size(); ++axis) {
    int place = axis;
    while (place > 0 && std::abs(strides[order[place - 1]]) < std::abs(strides[axis])) --place;
    order.insert(place, axis);
  }
  return order;
}

std::optional<Layout> broadcast(const Layout& layout, const Shape& shape) {
  const int added = shape.size() - layout.rank();
  if (added < 0) return {};
  Layout result{shape, Dims::filled(shape.size(), 0), layout.offset};
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] == shape[added + axis]) {
      result.strides[added + axis] = layout.strides[axis];
    } else if (layout.shape[axis] != 1) {
      return {};
    }
  }
  return result;
}

std::optional<Layout> reshaped(const Layout& layout, const Shape& shape) {
  if (layout.size() == 0) return dense_layout(shape);
  return compose(dense_layout(shape), layout);
}

std::optional<Layout> compose(const Layout& view, const Layout& base) {
  const Layout flat = merged(base);
  const Dims origin = coordinates_of(view.offset, flat.shape);
  Layout result{view.shape, Dims::filled(view.rank(), 0), flat.offset};
  Dims lowest = origin;
  Dims highest = origin;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == 1) continue;
    const Dims next = coordinates_of(view.offset + view.strides[axis], flat.shape);
    for (int inner = 0; inner < flat.rank(); ++inner) {
      const int64_t step = next[inner] - origin[inner];
      result.strides[axis] += step * flat.strides[inner];
      (step < 0 ? lowest : highest)[inner] += step * (view.shape[axis] - 1);
    }
  }
  // The view is affine in the base's coordinates as long as none of them carries into the next.
  for (int inner = 0; inner < flat.rank(); ++inner) {
    if (lowest[inner] < 0 || highest[inner] >= flat.shape[inner]) return {};
    result.offset += origin[inner] * flat.strides[inner];
  }
  return result;
}

int merge_axes(Shape& shape, std::span<Dims* const> strides, int boundary) {
  int kept = 0;
  int kept_before_boundary = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t extent = shape[axis];
    if (extent == 1) continue;
    const bool has_neighbour = kept > (axis < boundary ? 0 : kept_before_boundary);
    const auto steps_evenly = [&](const Dims* of) {
      return (*of)[kept - 1] == (*of)[axis] * extent;
    };
    if (has_neighbour && std::ranges::all_of(strides, steps_evenly)) {
      shape[kept - 1] *= extent;
    } else {
      shape[kept++] = extent;
    }
    for (Dims* of : strides) (*of)[kept - 1] = (*of)[axis];
    if (axis < boundary) kept_before_boundary = kept;
  }
  shape = shape.slice(0, kept);
  for (Dims* of : strides) *of = of->slice(0, kept);
  return kept_before_boundary;
}

}  // namespace strida
