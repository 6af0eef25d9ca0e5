#include "strida/statistics.hpp"

#include "convert.hpp"
#include "reduction.hpp"

namespace strida::python {
namespace {

void bind_spread(nb::module_& module, const char* name,
                 Array (*function)(const Array&, const VarianceOptions&), const char* description) {
  module.def(
      name,
      [function](const Array& x, const Axes& axis, double correction, bool keepdims) {
        return function(x, {axis, correction, keepdims});
      },
      "x"_a, "axis"_a = nb::none(), nb::kw_only(), "correction"_a = 0.0, "keepdims"_a = false,
      description);
}

}  // namespace

void bind_statistics(nb::module_& module) {
  bind_reduce(module, "mean", mean, "The arithmetic mean over `axis`.");
  bind_spread(module, "var", var,
              "The variance over `axis`. The divisor is the count less `correction`.");
  bind_spread(module, "std", strida::std,
              "The standard deviation over `axis`: the square root of `var`.");
  module.def(
      "softmax", [](const Array& x, const Axes& axis) { return softmax(x, {axis}); }, "x"_a,
      "axis"_a.none() = -1, "`exp(x) / sum(exp(x))` over `axis`, without overflow.");
}

}  // namespace strida::python
