#include <algorithm>

#include "array/narrow.hpp"
#include "stats/samples.hpp"
#include "strida/complex.hpp"
#include "strida/statistics.hpp"

namespace strida {
namespace {

Array squared_modulus(const Array& x) {
  return is_complex(x.dtype()) ? square(real(x)) + square(imag(x)) : square(x);
}

/// Not yet rounded to a narrow dtype.
Array variance(std::string_view function, const Array& x, const VarianceOptions& options) {
  const double count = reduced_count(function, x, options.axis);
  const Array values = as_inexact(x);
  const Array deviations = values - mean(values, {.axis = options.axis, .keepdims = true});
  const Array squares =
      sum(squared_modulus(deviations), {.axis = options.axis, .keepdims = options.keepdims});
  return squares / std::max(count - options.correction, 0.0);
}

}  // namespace

Array mean(const Array& x, const SumOptions& options) {
  const double count = reduced_count("mean", x, options.axis);
  const Array terms = astype(x, options.dtype.value_or(x.dtype()), {.copy = false});
  const Array result =
      sum(as_inexact(terms), {.axis = options.axis, .keepdims = options.keepdims}) / count;
  return options.dtype ? astype(result, *options.dtype, {.copy = false})
                       : narrowed(result, x.dtype());
}

Array var(const Array& x, const VarianceOptions& options) {
  return narrowed(variance("var", x, options), x.dtype());
}

Array std(const Array& x, const VarianceOptions& options) {
  return narrowed(sqrt(variance("std", x, options)), x.dtype());
}

}  // namespace strida
