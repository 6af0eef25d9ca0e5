#include <algorithm>

#include "array/arguments.hpp"
#include "strida/elementwise.hpp"
#include "strida/statistics.hpp"

namespace strida {
namespace {

Array as_floating(const Array& x) {
  return is_floating(x.dtype()) ? x : astype(x, default_float(x.device()));
}

double reduced_count(std::string_view function, const Array& x, const Axes& axis) {
  return static_cast<double>(permuted(x.shape(), checked_axes(function, axis, x.ndim())).product());
}

Array variance(std::string_view function, const Array& x, const VarianceOptions& options) {
  const double count = reduced_count(function, x, options.axis);
  const Array values = as_floating(x);
  const Array deviations = values - mean(values, {.axis = options.axis, .keepdims = true});
  const Array squares =
      sum(square(deviations), {.axis = options.axis, .keepdims = options.keepdims});
  return squares / std::max(count - options.correction, 0.0);
}

}  // namespace

Array mean(const Array& x, const ReduceOptions& options) {
  const double count = reduced_count("mean", x, options.axis);
  return sum(as_floating(x), {.axis = options.axis, .keepdims = options.keepdims}) / count;
}

Array var(const Array& x, const VarianceOptions& options) { return variance("var", x, options); }

Array std(const Array& x, const VarianceOptions& options) {
  return sqrt(variance("std", x, options));
}

Array softmax(const Array& x, const SoftmaxOptions& options) {
  const Array values = as_floating(x);
  if (reduced_count("softmax", x, options.axis) == 0) return exp(values);
  const Array weights = exp(values - max(values, {.axis = options.axis, .keepdims = true}));
  return weights / sum(weights, {.axis = options.axis, .keepdims = true});
}

}  // namespace strida
