#pragma once

#include <vector>

#include "strida/manipulation.hpp"

// NumPy's shorthands for `concat`, and the functions that take an array apart into views.

namespace strida {

/// Along the first axis; a 1-d array is a row.
Array vstack(const std::vector<Array>& arrays);
/// Along the second axis, or the only one.
Array hstack(const std::vector<Array>& arrays);
/// Along the third axis.
Array dstack(const std::vector<Array>& arrays);
/// Along the second axis; a 1-d array is a column.
Array column_stack(const std::vector<Array>& arrays);

struct SplitOptions {
  int axis = 0;
};
/// Each slice along the axis, without that axis.
std::vector<Array> unstack(const Array& x, const SplitOptions& options = {});
/// This many parts of equal length.
std::vector<Array> split(const Array& x, int64_t sections, const SplitOptions& options = {});
/// The same, but the first parts are one longer where the extent does not divide.
std::vector<Array> array_split(const Array& x, int64_t sections, const SplitOptions& options = {});
/// The slices `[:i], [i:j], ..., [k:]` for the indices `i, j, ..., k`.
std::vector<Array> split_at(const Array& x, const std::vector<int64_t>& indices,
                            const SplitOptions& options = {});

}  // namespace strida
