#include "reduction.hpp"

#include "convert.hpp"
#include "strida/aliases.hpp"

namespace strida::python {
namespace {

void bind_cumulative(nb::module_& module, const char* name,
                     Array (*function)(const Array&, const CumulativeOptions&),
                     const char* description) {
  module.def(
      name,
      [function](const Array& x, std::optional<int> axis, std::optional<DType> dtype,
                 bool include_initial) { return function(x, {axis, dtype, include_initial}); },
      "x"_a, "axis"_a = nb::none(), "dtype"_a = nb::none(), nb::kw_only(),
      "include_initial"_a = false, description);
}

}  // namespace

void bind_total(nb::module_& module, const char* name,
                Array (*function)(const Array&, const SumOptions&), const char* description) {
  module.def(
      name,
      [function](const Array& x, const Axes& axis, std::optional<DType> dtype, bool keepdims) {
        return function(x, {axis, dtype, keepdims});
      },
      "x"_a, "axis"_a = nb::none(), "dtype"_a = nb::none(), nb::kw_only(), "keepdims"_a = false,
      description);
}

void bind_reduce(nb::module_& module, const char* name,
                 Array (*function)(const Array&, const ReduceOptions&), const char* description) {
  module.def(
      name,
      [function](const Array& x, const Axes& axis, bool keepdims) {
        return function(x, {axis, keepdims});
      },
      "x"_a, "axis"_a = nb::none(), nb::kw_only(), "keepdims"_a = false, description);
}

void bind_reduction(nb::module_& module) {
  bind_total(module, "sum", sum, "The sum over `axis`. Integers are widened to 64 bits.");
  bind_total(module, "prod", prod, "The product over `axis`. Integers are widened to 64 bits.");
  bind_reduce(module, "min", min, "The smallest element over `axis`; NaN if there is one.");
  bind_reduce(module, "max", max, "The largest element over `axis`; NaN if there is one.");
  bind_reduce(module, "any", any, "Whether any element over `axis` is nonzero.");
  bind_reduce(module, "all", all, "Whether all elements over `axis` are nonzero.");
  bind_reduce(module, "argmin", argmin,
              "The position of the first NaN, or else the first minimum.");
  bind_reduce(module, "argmax", argmax,
              "The position of the first NaN, or else the first maximum.");
  bind_cumulative(module, "cumulative_sum", cumulative_sum,
                  "The running sums along `axis`, which a 1-d array may leave out.");
  bind_cumulative(module, "cumulative_prod", cumulative_prod,
                  "The running products along `axis`, which a 1-d array may leave out.");
  bind_cumulative(module, "cumsum", cumsum, "The running sums along `axis`, or along C order.");
  bind_cumulative(module, "cumprod", cumprod,
                  "The running products along `axis`, or along C order.");
}

}  // namespace strida::python
