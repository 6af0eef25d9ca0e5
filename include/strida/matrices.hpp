#pragma once

#include <optional>
#include <vector>

#include "strida/creation.hpp"

// Triangles, diagonals and grids.

namespace strida {

struct BandOptions {
  int64_t k = 0;  ///< The diagonal; positive is above the main one.
};
/// Each matrix over the last two axes, with zeros above diagonal `k`.
Array tril(const Array& x, const BandOptions& options = {});
/// Each matrix over the last two axes, with zeros below diagonal `k`.
Array triu(const Array& x, const BandOptions& options = {});

/// Of a vector: the square matrix that has it on diagonal `k`. Of a matrix: a view of diagonal `k`.
Array diag(const Array& x, const BandOptions& options = {});
/// `diag` of the flattened array.
Array diagflat(const Array& x, const BandOptions& options = {});

Array identity(int64_t n, const CreateOptions& options = {});

struct TraceOptions {
  int64_t offset = 0;
  int axis1 = 0;
  int axis2 = 1;
  std::optional<DType> dtype = {};
};
/// The sum along `diagonal`.
Array trace(const Array& x, const TraceOptions& options = {});

enum class GridIndexing : uint8_t {
  xy,  ///< The first array runs along the second axis, and the second along the first.
  ij,  ///< Each array runs along the axis of its own place.
};
struct GridOptions {
  GridIndexing indexing = GridIndexing::xy;
  bool sparse = false;  ///< Leaves the other extents at 1, to be broadcast.
};
/// For each vector, its coordinate at every point of the grid that they span.
std::vector<Array> meshgrid(const std::vector<Array>& arrays, const GridOptions& options = {});

}  // namespace strida
