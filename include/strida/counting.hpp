#pragma once

#include <optional>

#include "strida/array.hpp"

// -0.0 counts as 0.0. The size of a `unique` result depends on the data, so it runs at the call.

namespace strida {

struct ModeOptions {
  std::optional<int> axis = {};  ///< Left out: over all elements.
  bool keepdims = false;
};
struct ModeResult {
  Array values, counts;
};
/// The most frequent value, the smallest on a tie, and its count. NaNs count as one value.
ModeResult mode(const Array& x, const ModeOptions& options = {});

struct UniqueCountsResult {
  Array values, counts;
};
struct UniqueInverseResult {
  Array values, inverse_indices;
};
struct UniqueAllResult {
  Array values, indices, inverse_indices, counts;
};

// The distinct values in ascending order, each NaN on its own. `indices` are the first occurrences
// in the flattened input, and `inverse_indices` has the input's shape.
Array unique_values(const Array& x);
UniqueCountsResult unique_counts(const Array& x);
UniqueInverseResult unique_inverse(const Array& x);
UniqueAllResult unique_all(const Array& x);

struct UniqueOptions {
  bool return_index = false;
  bool return_inverse = false;
  bool return_counts = false;
  std::optional<int> axis = {};  ///< Given: the distinct slices along it, in lexicographic order.
  bool equal_nan = true;
};
struct UniqueResult {
  Array values;
  std::optional<Array> indices = {}, inverse_indices = {}, counts = {};
};
/// NumPy's `unique`, which merges NaNs.
UniqueResult unique(const Array& x, const UniqueOptions& options = {});

}  // namespace strida
