#include "strida/counting.hpp"

#include "array/narrow.hpp"
#include "array/rows.hpp"
#include "plan/devices.hpp"
#include "strida/complex.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/indexing.hpp"
#include "strida/reduction.hpp"

namespace strida {
namespace {

ModeResult mode_of_rows(const Array& rows) {
  const Shape shape = rows.shape().slice(0, rows.ndim() - 1);
  NodeRef node = make_node(Node::Kind::kernel, rows.dtype(), rows.device(), shape);
  node->kernel = std::make_unique<Primitive>(
      text("mode of the rows of {}", to_string(rows.shape())),
      [](const Primitive::Call& call) {
        call.backend.mode({rows_of(call.inputs[0]), call.outputs[0].get(), call.outputs[1].get()});
      },
      false, std::vector{shape.product() * itemsize(int64)});
  Input input[] = {rows};
  const Array values = record_array(std::move(node), input);
  Input first_output[] = {values};
  return {values,
          record_array(make_node(Node::Kind::output, int64, rows.device(), shape), first_output)};
}

/// The back end's part: values, and perhaps a flat inverse and counts, with NaNs merged.
UniqueResult find_distinct(const Array& x, bool wants_inverse, bool wants_counts) {
  const Device device = x.device();
  if (x.size() == 0) {
    const auto none = [&] { return empty({0}, {int64, device}); };
    return {empty({0}, {x.dtype(), device}), {}, none(), none()};
  }
  require_kernel_size("unique", device, x.size(), sizeof(int64_t));
  const NodeRef input = computed(dense(x));
  Distinct distinct = backend_of(device).unique(
      {{input->buffer.get(), x.dtype(), 1, x.size()}, wants_inverse, wants_counts});
  UniqueResult result{
      Handle::adopt(device, std::move(distinct.values), x.dtype(), {distinct.count})};
  if (wants_inverse)
    result.inverse_indices = Handle::adopt(device, std::move(distinct.inverse), int64, {x.size()});
  if (wants_counts)
    result.counts = Handle::adopt(device, std::move(distinct.counts), int64, {distinct.count});
  return result;
}

/// Gives each NaN of `x` an entry of its own, in the order of `x`.
void separate_nans(const Array& x, UniqueResult& found) {
  if (!is_floating(x.dtype()) || x.size() == 0) return;
  const int64_t numbers = found.values.size() - 1;
  const Array last = found.values[Slice{numbers}];
  if (const auto value = last.item<double>(); value == value) return;
  const Array is_nan = isnan(reshape(x, {-1}));
  const auto nans = sum(is_nan).item<int64_t>();
  found.values = concat({found.values[Slice{0, numbers}], broadcast_to(last, {nans})});
  if (found.counts) {
    found.counts = concat({(*found.counts)[Slice{0, numbers}], ones({nans}, {int64, x.device()})});
  }
  if (found.inverse_indices) {
    found.inverse_indices =
        where(is_nan, cumulative_sum(is_nan) + (numbers - 1), *found.inverse_indices);
  }
}

Array first_occurrences(const Array& inverse, int64_t distinct_count) {
  const int64_t size = inverse.size();
  const CreateOptions options{size <= INT32_MAX ? int32 : int64, inverse.device()};
  const Array first = scatter(full({distinct_count}, size, options), inverse, arange(size, options),
                              {.reduce = ScatterReduce::min});
  return astype(first, int64, {.copy = false});
}

/// Complex numbers are told apart by one integer made of the ranks of their parts.
UniqueResult distinct_complex(const Array& x, bool wants_counts, bool equal_nan) {
  const Array flat = reshape(x, {x.size()});
  const UniqueResult reals = find_distinct(real(flat), true, false);
  const UniqueResult imaginaries = find_distinct(imag(flat), true, false);
  const Array key =
      *reals.inverse_indices * imaginaries.values.size() + *imaginaries.inverse_indices;
  const Array nan_key = arange(x.size(), {int64, x.device()}) * (equal_nan ? 0 : 1) +
                        reals.values.size() * imaginaries.values.size();
  UniqueResult found = find_distinct(where(isnan(flat), nan_key, key), true, wants_counts);
  found.values = take(flat, first_occurrences(*found.inverse_indices, found.values.size()));
  return found;
}

UniqueResult distinct_elements(const Array& x, bool wants_inverse, bool wants_counts,
                               bool equal_nan) {
  if (is_complex(x.dtype())) return distinct_complex(x, wants_counts, equal_nan);
  const Array wide = widened(x);
  UniqueResult found = find_distinct(wide, wants_inverse, wants_counts);
  if (!equal_nan) separate_nans(wide, found);
  found.values = narrowed(found.values, x.dtype());
  return found;
}

/// One integer for each row of a matrix, in the rows' lexicographic order. Each round replaces
/// neighbouring pairs of ranks by the rank of the pair.
Array row_ranks(const Array& matrix, bool equal_nan) {
  const int64_t rows = matrix.shape(0);
  if (matrix.size() == 0) return zeros({rows}, {int64, matrix.device()});
  for (Array keys = matrix;;) {
    const UniqueResult found = distinct_elements(keys, true, false, equal_nan);
    Array ranks = reshape(*found.inverse_indices, keys.shape());
    if (ranks.shape(1) == 1) return reshape(ranks, {rows});
    if (ranks.shape(1) % 2 != 0)
      ranks = concat({ranks, zeros({rows, 1}, {int64, matrix.device()})}, {1});
    keys = ranks[{ellipsis, Slice{0, {}, 2}}] * found.values.size() +
           ranks[{ellipsis, Slice{1, {}, 2}}];
  }
}

UniqueResult distinct_slices(const Array& x, int axis, const UniqueOptions& options) {
  const Array slices = moveaxis(x, axis, 0);
  const Array matrix =
      reshape(slices, {slices.shape(0), slices.shape().slice(1, x.ndim()).product()});
  UniqueResult found =
      find_distinct(row_ranks(matrix, options.equal_nan), true, options.return_counts);
  found.indices = first_occurrences(*found.inverse_indices, found.values.size());
  found.values = take(x, *found.indices, {axis});
  return found;
}

}  // namespace

ModeResult mode(const Array& x, const ModeOptions& options) {
  if (is_narrow_float(x.dtype())) {
    const auto [values, counts] = mode(widened(x), options);
    return {narrowed(values, x.dtype()), counts};
  }
  if (is_complex(x.dtype())) {
    const UniqueResult found = unique(x, {.return_inverse = true});
    const auto [ranks, counts] = mode(*found.inverse_indices, options);
    return {take(found.values, ranks), counts};
  }
  const int axis = options.axis ? checked_axis("mode", *options.axis, x.ndim()) : 0;
  const Array rows = options.axis ? dense_rows(x, axis) : dense(reshape(x, {x.size()}));
  if (rows.shape(-1) == 0) {
    fail<ValueError>("mode: expected elements along the axis, got shape {}", to_string(x.shape()));
  }
  require_kernel_size("mode", x.device(), x.size(), std::max(itemsize(x.dtype()), 4));
  require_kernel_size("mode", x.device(), x.size() / rows.shape(-1), sizeof(int64_t));
  ModeResult result = mode_of_rows(rows);
  if (!options.keepdims) return result;
  const Dims kept = options.axis ? Dims{axis} : order_ending_with(x.ndim(), {});
  return {expand_dims(result.values, kept), expand_dims(result.counts, kept)};
}

UniqueResult unique(const Array& x, const UniqueOptions& options) {
  UniqueResult found =
      options.axis ? distinct_slices(x, checked_axis("unique", *options.axis, x.ndim()), options)
                   : distinct_elements(x, options.return_inverse || options.return_index,
                                       options.return_counts, options.equal_nan);
  UniqueResult result{found.values};
  if (options.return_index) {
    result.indices = options.axis ? *found.indices
                                  : first_occurrences(*found.inverse_indices, found.values.size());
  }
  if (options.return_inverse) {
    result.inverse_indices =
        options.axis ? *found.inverse_indices : reshape(*found.inverse_indices, x.shape());
  }
  if (options.return_counts) result.counts = found.counts;
  return result;
}

Array unique_values(const Array& x) { return unique(x, {.equal_nan = false}).values; }

UniqueCountsResult unique_counts(const Array& x) {
  const UniqueResult found = unique(x, {.return_counts = true, .equal_nan = false});
  return {found.values, *found.counts};
}

UniqueInverseResult unique_inverse(const Array& x) {
  const UniqueResult found = unique(x, {.return_inverse = true, .equal_nan = false});
  return {found.values, *found.inverse_indices};
}

UniqueAllResult unique_all(const Array& x) {
  const UniqueResult found = unique(
      x, {.return_index = true, .return_inverse = true, .return_counts = true, .equal_nan = false});
  return {found.values, *found.indices, *found.inverse_indices, *found.counts};
}

}  // namespace strida
