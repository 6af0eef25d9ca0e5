#pragma once

#include <vector>

#include "array/arguments.hpp"

// Elements that index arrays pick. `x[indices]`, `take` and `put` all come down to a `Selection`.

namespace strida {

/// The indices along one axis.
struct Pick {
  Array indices;  ///< From `kernel_indices`. They broadcast to the selection's shape.
  IndexRule rule;
  int64_t stride;
  bool is_checked = false;  ///< Whether all are known to lie in [0, extent).
};

/// Each element is that of `origin`, moved by each pick's index times its stride.
struct Selection {
  Array origin;  ///< A view with the selection's shape, in which every index is 0.
  std::vector<Pick> picks;

  /// A fused gather.
  Array read() const;
  /// `values` has the selection's shape and dtype. The indices are checked first.
  void write(const Array& values) const;
};

/// Indices into `x` as int32 or int64, whichever holds them and every offset in `x`.
Array kernel_indices(const char* function, const Array& x, const Array& indices);

/// Refuses any index into an empty axis, which kernels cannot be given.
void require_indexable(const IndexRule& rule, int64_t index_count);

/// A view with `count` more axes of extent 1.
Array with_trailing_axes(const Array& x, int count);

/// Inserts `shape` before `axis`, with these strides or else as a broadcast.
Layout with_axes(Layout layout, int axis, const Shape& shape, const Dims& strides = {});

/// The extremes of at least one signed integer. Both functions compute at the call.
struct Bounds {
  int64_t lowest, highest;
};
Bounds bounds_of(const Array& integers);
/// Throws IndexError, or gives the indices counted from the start.
Array checked_now(const Array& indices, const IndexRule& rule);

/// The int64 coordinates of positions in C order, which lie inside `shape`.
std::vector<Array> unravel(const Array& positions, const Shape& shape);

/// Picks the elements at such positions from some axes of an array.
std::vector<Pick> picks_at(const char* function, const Array& positions, Layout axes);

/// Scatters valid indices along the middle of three axes, into shared memory. Elements that no
/// index names are not written, so `target` may include memory that is someone else's.
void scatter_in_place(const Array& target, const Array& indices, const Array& updates);

/// `value` as an assignment to `target` takes it: cast, and without leading axes past `rank`.
Array assignable(const char* function, const Array& target, const ArrayLike& value, int rank);

}  // namespace strida
