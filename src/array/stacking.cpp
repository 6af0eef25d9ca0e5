#include "strida/stacking.hpp"

#include <algorithm>

#include "array/arguments.hpp"
#include "strida/views.hpp"

namespace strida {
namespace {

Array concat_as(Array (*reshaped)(const Array&), std::vector<Array> arrays, int axis) {
  for (Array& x : arrays) x = reshaped(x);
  return concat(arrays, {axis});
}

Array as_columns(const Array& x) { return x.ndim() < 2 ? reshape(x, {x.size(), 1}) : x; }

}  // namespace

Array vstack(const std::vector<Array>& arrays) { return concat_as(atleast_2d, arrays, 0); }

Array hstack(const std::vector<Array>& arrays) {
  return concat_as(atleast_1d, arrays, !arrays.empty() && arrays.front().ndim() > 1 ? 1 : 0);
}

Array dstack(const std::vector<Array>& arrays) { return concat_as(atleast_3d, arrays, 2); }

Array column_stack(const std::vector<Array>& arrays) { return concat_as(as_columns, arrays, 1); }

std::vector<Array> unstack(const Array& x, const SplitOptions& options) {
  const int axis = checked_axis("unstack", options.axis, x.ndim());
  std::vector<Array> slices;
  slices.reserve(x.shape(axis));
  for (int64_t position = 0; position < x.shape(axis); ++position) {
    slices.push_back(squeeze(narrow(x, axis, position, 1), axis));
  }
  return slices;
}

std::vector<Array> split(const Array& x, int64_t sections, const SplitOptions& options) {
  const int64_t extent = x.shape(checked_axis("split", options.axis, x.ndim()));
  if (sections <= 0 || extent % sections != 0) {
    fail<ValueError>("split: expected a number of sections that divides {}, got {}", extent,
                     sections);
  }
  return array_split(x, sections, options);
}

std::vector<Array> array_split(const Array& x, int64_t sections, const SplitOptions& options) {
  const int64_t extent = x.shape(checked_axis("array_split", options.axis, x.ndim()));
  if (sections <= 0) fail<ValueError>("array_split: expected at least 1 section, got {}", sections);
  std::vector<int64_t> indices(sections - 1);
  for (int64_t part = 1; part < sections; ++part) {
    indices[part - 1] = part * (extent / sections) + std::min(part, extent % sections);
  }
  return split_at(x, indices, options);
}

std::vector<Array> split_at(const Array& x, const std::vector<int64_t>& indices,
                            const SplitOptions& options) {
  const int axis = checked_axis("split", options.axis, x.ndim());
  const int64_t extent = x.shape(axis);
  std::vector<Array> parts;
  int64_t start = 0;
  for (const int64_t index : indices) {
    const int64_t stop = std::clamp<int64_t>(index < 0 ? index + extent : index, 0, extent);
    parts.push_back(narrow(x, axis, start, std::max<int64_t>(stop - start, 0)));
    start = stop;
  }
  parts.push_back(narrow(x, axis, start, extent - start));
  return parts;
}

}  // namespace strida
