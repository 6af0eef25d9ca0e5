#include "strida/statistics.hpp"

#include "convert.hpp"
#include "core/error.hpp"
#include "reduction.hpp"

namespace strida::python {
namespace {

void bind_spread(nb::module_& module, const char* name,
                 Array (*function)(const Array&, const VarianceOptions&), const char* description) {
  module.def(
      name,
      [name, function](const Array& x, const Axes& axis, double correction, double ddof,
                       bool keepdims) {
        if (correction != 0 && ddof != 0)
          fail<ValueError>("{}: expected correction or ddof, got both", name);
        return function(x, {axis, correction + ddof, keepdims});
      },
      "x"_a, "axis"_a = nb::none(), nb::kw_only(), "correction"_a = 0.0, "ddof"_a = 0.0,
      "keepdims"_a = false, description);
}

void bind_weights(nb::module_& module, const char* name,
                  Array (*function)(const Array&, const SoftmaxOptions&), const char* description) {
  module.def(
      name, [function](const Array& x, const Axes& axis) { return function(x, {axis}); }, "x"_a,
      "axis"_a.none() = -1, description);
}

}  // namespace

void bind_statistics(nb::module_& module) {
  bind_total(module, "mean", mean, "The arithmetic mean over `axis`.");
  bind_spread(module, "var", var,
              "The variance over `axis`. The divisor is the count less `correction`, which NumPy "
              "calls `ddof`.");
  bind_spread(module, "std", strida::std,
              "The standard deviation over `axis`: the square root of `var`.");
  bind_weights(module, "softmax", softmax, "`exp(x) / sum(exp(x))` over `axis`, without overflow.");
  bind_weights(module, "log_softmax", log_softmax,
               "`log(softmax(x))` over `axis`, without underflow.");
  bind_reduce(module, "logsumexp", logsumexp, "`log(sum(exp(x)))` over `axis`, without overflow.");
}

}  // namespace strida::python
