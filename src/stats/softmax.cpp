// Sums of exponentials. The largest element is taken out first, so that none overflows.

#include "stats/samples.hpp"
#include "strida/complex.hpp"
#include "strida/manipulation.hpp"
#include "strida/statistics.hpp"

namespace strida {
namespace {

Array below_peak(std::string_view function, const Array& x, const Axes& axis) {
  const Array values = as_inexact(x);
  if (reduced_count(function, x, axis) == 0) return values;
  return values - max(real(values), {.axis = axis, .keepdims = true});
}

Array total(const Array& terms, const Axes& axis) {
  return sum(terms, {.axis = axis, .keepdims = true});
}

}  // namespace

Array softmax(const Array& x, const SoftmaxOptions& options) {
  const Array weights = exp(below_peak("softmax", x, options.axis));
  return narrowed(weights / total(weights, options.axis), x.dtype());
}

Array log_softmax(const Array& x, const SoftmaxOptions& options) {
  const Array shifted = below_peak("log_softmax", x, options.axis);
  return narrowed(shifted - log(total(exp(shifted), options.axis)), x.dtype());
}

Array logsumexp(const Array& x, const ReduceOptions& options) {
  const Array values = as_inexact(x);
  if (reduced_count("logsumexp", x, options.axis) == 0) {
    return narrowed(log(sum(values, {.axis = options.axis, .keepdims = options.keepdims})),
                    x.dtype());
  }
  const Array peak = max(real(values), {.axis = options.axis, .keepdims = true});
  const Array shift = where(isfinite(peak), peak, 0);  // inf - inf would be NaN
  const Array result = narrowed(log(total(exp(values - shift), options.axis)) + shift, x.dtype());
  return options.keepdims ? result
                          : squeeze(result, checked_axes("logsumexp", options.axis, x.ndim()));
}

}  // namespace strida
