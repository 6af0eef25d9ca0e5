#include "strida/searching.hpp"

#include <algorithm>

#include "array/compaction.hpp"
#include "array/rows.hpp"
#include "array/selection.hpp"
#include "plan/devices.hpp"
#include "strida/counting.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/indexing.hpp"
#include "strida/sorting.hpp"

namespace strida {
namespace {

/// Up to this many candidates, comparing with each beats any look-up.
constexpr int64_t most_compared_candidates = 4;
/// A table of flags beats a search while it has at most this many entries for each element.
constexpr int64_t table_entries_per_element = 8;

struct Comparable {
  Array first, second;
};

/// Two operands, at least one an array, in one real dtype of 32 or 64 bits that keeps their order.
Comparable comparable(const char* function, const ArrayLike& a, const ArrayLike& b) {
  const Array* model = a.array() != nullptr ? a.array() : b.array();
  if (model == nullptr) fail<TypeError>("{}: expected an array, got only numbers", function);
  const ArrayLike operands[] = {a, b};
  DType dtype = result_type(operands);
  for (const ArrayLike& operand : operands) {
    if (operand.array() != nullptr) {
      require_same_device(function, *model, *operand.array());
    } else if (is_integer(dtype) && !fits(operand.scalar(), dtype)) {
      dtype = promote_types(dtype, operand.scalar().dtype());
    }
  }
  const DType wide = itemsize(dtype) >= 4 ? dtype : is_floating(dtype) ? float32 : int32;
  const auto widen = [&](const ArrayLike& x) {
    return asarray(asarray(x, {dtype, model->device()}), {wide});
  };
  const Comparable both{widen(a), widen(b)};
  if (!is_complex(dtype)) return both;
  const Array joined = concat({both.first, both.second}, {.axis = std::nullopt});
  const Array ranks = unique(joined, {.return_inverse = true}).inverse_indices.value();
  return {reshape(ranks[Slice{0, both.first.size()}], both.first.shape()),
          reshape(ranks[Slice{both.first.size()}], both.second.shape())};
}

Array search(const char* function, const Array& sorted, const Array& needles, Side side) {
  const Device device = sorted.device();
  if (sorted.size() == 0) return zeros(needles.shape(), {int64, device});
  require_kernel_size(function, device, sorted.size(), itemsize(sorted.dtype()));
  require_kernel_size(function, device, needles.size(), itemsize(int64));
  NodeRef node = make_node(Node::Kind::kernel, int64, device, needles.shape());
  node->kernel = std::make_unique<Primitive>(
      text("search for {} among {}", needles.size(), sorted.size()),
      [side](const Primitive::Call& call) {
        call.backend.search({rows_of(call.inputs[0]), rows_of(call.inputs[1]), side == Side::right,
                             call.outputs[0].get()});
      });
  const Array haystack = dense(sorted);
  const Array row = dense(reshape(needles, {needles.size()}));
  Input inputs[] = {haystack, row};
  return record_array(std::move(node), inputs);
}

Array isin_by_comparing(const Array& elements, const Array& candidates) {
  Array found = zeros(elements.shape(), {bool_, elements.device()});
  for (int64_t place = 0; place < candidates.size(); ++place) {
    found = found | (elements == candidates[place]);
  }
  return found;
}

/// Nothing unless the candidates are integers in a narrow range.
std::optional<Array> isin_by_table(const Array& elements, const Array& candidates) {
  if (!is_integer(elements.dtype())) return {};
  // Differences wrap, so any integers serve as signed ones here and as unsigned ones below.
  const int width = itemsize(elements.dtype());
  const DType dtype = signed_of_width(width);
  const auto [lowest, highest] = bounds_of(astype(candidates, dtype, {.copy = false}));
  const uint64_t spread = static_cast<uint64_t>(highest) - static_cast<uint64_t>(lowest);
  const uint64_t worthwhile = table_entries_per_element * (elements.size() + candidates.size());
  if (spread >= std::min<uint64_t>(worthwhile, INT32_MAX)) return {};
  const int64_t outside = static_cast<int64_t>(spread) + 1;
  if (!backend_of(elements.device()).limits().fits_kernel(outside + 1, itemsize(int64))) return {};
  const auto entry_of = [&](const Array& x) {
    const Array offset = astype(astype(x, dtype) - lowest, unsigned_of_width(width));
    return astype(minimum(offset, outside), int32);
  };
  const Array table = zeros({outside + 1}, {bool_, elements.device()});
  return take(scatter(table, entry_of(candidates), true), entry_of(elements));
}

Array is_among(const Array& elements, const Array& candidates) {
  if (candidates.size() <= most_compared_candidates) return isin_by_comparing(elements, candidates);
  if (auto found = isin_by_table(elements, candidates)) return *found;
  const Array sorted = sort(candidates);
  const Array places = search("isin", sorted, elements, Side::left);
  return take(sorted, places, {.mode = IndexMode::clip}) == elements;
}

void require_one_axis(const char* function, const Array& x) {
  if (x.ndim() != 1) {
    fail<ValueError>("{}: expected a 1-d array, got shape {}", function, to_string(x.shape()));
  }
}

void require_shape_of(const char* function, const char* what, const Array& x, const Array& given) {
  require_same_device(function, x, given);
  if (given.shape() != x.shape()) {
    fail<ValueError>("{}: expected {} of shape {}, got {}", function, what, to_string(x.shape()),
                     to_string(given.shape()));
  }
}

}  // namespace

Array flatnonzero(const Array& x) { return true_positions("flatnonzero", x); }

std::vector<Array> nonzero(const Array& x) {
  if (x.ndim() == 0) fail<ValueError>("nonzero: expected at least one axis, got a 0-d array");
  return unravel(true_positions("nonzero", x), x.shape());
}

std::vector<Array> where(const Array& condition) { return nonzero(condition); }

Array argwhere(const Array& x) {
  const Array positions = true_positions("argwhere", x);
  if (x.ndim() == 0) return empty({positions.size(), 0}, {int64, x.device()});
  return stack(unravel(positions, x.shape()), {.axis = 1});
}

Array searchsorted(const Array& sorted, const ArrayLike& needles, const SearchOptions& options) {
  constexpr const char* function = "searchsorted";
  require_one_axis(function, sorted);
  if (options.sorter) {
    require_shape_of(function, "a sorter", sorted, *options.sorter);
    return searchsorted(take(sorted, *options.sorter), needles, {options.side});
  }
  const auto [haystack, sought] = comparable(function, sorted, needles);
  return search(function, haystack, sought, options.side);
}

Array isin(const ArrayLike& elements, const ArrayLike& candidates,
           const MembershipOptions& options) {
  const auto [sought, among] = comparable("isin", elements, candidates);
  Array found = is_among(sought, reshape(among, {among.size()}));
  // Complex numbers were compared by rank, which NaNs share.
  const ArrayLike operands[] = {elements, candidates};
  if (is_complex(result_type(operands))) {
    found = found & !isnan(asarray(elements, {result_type(operands), found.device()}));
  }
  return options.invert ? !found : found;
}

Array bincount(const Array& x, const BincountOptions& options) {
  constexpr const char* function = "bincount";
  require_one_axis(function, x);
  if (options.minlength < 0) {
    fail<ValueError>("bincount: expected a minlength of at least 0, got {}", options.minlength);
  }
  const Array bins = kernel_indices(function, x, x.dtype() == bool_ ? astype(x, int32) : x);
  const auto [lowest, highest] = x.size() > 0 ? bounds_of(bins) : Bounds{0, -1};
  if (lowest < 0 || highest == INT64_MAX) {
    fail<ValueError>("bincount: expected non-negative integers that number a bin, got {}",
                     lowest < 0 ? lowest : highest);
  }
  const auto add_up = [&](const ArrayLike& amounts, DType dtype) {
    return scatter(zeros({std::max(highest + 1, options.minlength)}, {dtype, x.device()}), bins,
                   amounts, {.reduce = ScatterReduce::sum});
  };
  if (!options.weights) return asarray(add_up(1, x.size() <= INT32_MAX ? int32 : int64), {int64});
  require_shape_of(function, "weights", x, *options.weights);
  const DType real = default_float(x.device());
  return add_up(*options.weights,
                is_complex(options.weights->dtype()) ? promote_types(real, complex64) : real);
}

}  // namespace strida
