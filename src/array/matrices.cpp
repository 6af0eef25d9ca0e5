#include "strida/matrices.hpp"

#include <algorithm>

#include "array/arguments.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"
#include "strida/padding.hpp"
#include "strida/reduction.hpp"
#include "strida/views.hpp"

namespace strida {
namespace {

/// With this many matrices, a dense mask is small beside them and lets their rows merge.
constexpr int64_t matrices_to_repay_a_mask = 8;

using Comparison = Array (*)(const ArrayLike&, const ArrayLike&);

/// `x` on the diagonals whose number compares so with `k`, and zero on the others.
Array keep_diagonals(const Array& x, Comparison compare, int64_t k) {
  if (x.size() == 0) return copy(x);
  const int64_t rows = x.shape(-2);
  const int64_t columns = x.shape(-1);
  // One flag for each diagonal. Each row sees them from one place further back.
  const Array kept = compare(arange(1 - rows, columns, 1, {.device = x.device()}), k);
  Array mask = flip(sliding_window_view(kept, {columns}), {0});
  if (x.size() / mask.size() >= matrices_to_repay_a_mask) mask = copy(mask);
  computed(mask);  // loading a flag is quicker than working it out for each element
  return where(mask, x, false);
}

/// As in NumPy, a vector stands for every row of a square matrix.
Array as_matrices(const char* function, const Array& x) {
  if (x.ndim() == 0) fail<ValueError>("{}: expected at least 1 axis, got a 0-d array", function);
  return x.ndim() == 1 ? broadcast_to(x, {x.size(), x.size()}) : x;
}

}  // namespace

Array tril(const Array& x, const BandOptions& options) {
  return keep_diagonals(as_matrices("tril", x), less_equal, options.k);
}

Array triu(const Array& x, const BandOptions& options) {
  return keep_diagonals(as_matrices("triu", x), greater_equal, options.k);
}

Array diag(const Array& x, const BandOptions& options) {
  if (x.ndim() == 2) return diagonal(x, {options.k});
  if (x.ndim() != 1) {
    fail<ValueError>("diag: expected 1 or 2 axes, got shape {}", to_string(x.shape()));
  }
  const int64_t k = std::max(options.k, -INT64_MAX);
  const Array row = pad(x, {{std::max<int64_t>(k, 0), std::max<int64_t>(-k, 0)}});
  return keep_diagonals(as_matrices("diag", row), equal, k);
}

Array diagflat(const Array& x, const BandOptions& options) { return diag(ravel(x), options); }

Array identity(int64_t n, const CreateOptions& options) {
  return eye(n, {.dtype = options.dtype, .device = options.device});
}

Array trace(const Array& x, const TraceOptions& options) {
  return sum(diagonal(x, {options.offset, options.axis1, options.axis2}),
             {.axis = -1, .dtype = options.dtype});
}

std::vector<Array> meshgrid(const std::vector<Array>& arrays, const GridOptions& options) {
  const auto rank = static_cast<int>(arrays.size());
  const bool swaps = options.indexing == GridIndexing::xy && rank > 1;
  std::vector<Array> grids;
  for (int place = 0; place < rank; ++place) {
    require_same_device("meshgrid", arrays.front(), arrays[place]);
    Shape shape = Dims::filled(rank, 1);
    shape[swaps && place < 2 ? 1 - place : place] = arrays[place].size();
    grids.push_back(reshape(arrays[place], shape));
  }
  if (!options.sparse) grids = broadcast_arrays(grids);
  for (Array& grid : grids) grid = copy(grid);
  return grids;
}

}  // namespace strida
