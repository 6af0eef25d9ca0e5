#include "strida/sorting.hpp"

#include "convert.hpp"
#include "strida/views.hpp"

namespace strida::python {
namespace {

/// NumPy's `kind` picks an algorithm, which here the data does.
void bind_sort(nb::module_& module, const char* name,
               Array (*function)(const Array&, const SortOptions&), const char* description) {
  module.def(
      name,
      [function](const Array& x, std::optional<int> axis, nb::handle /*kind*/, bool descending,
                 bool stable) {
        return function(axis ? x : ravel(x), {axis.value_or(0), descending, stable});
      },
      "x"_a, "axis"_a.none() = -1, "kind"_a = nb::none(), nb::kw_only(), "descending"_a = false,
      "stable"_a = true, description);
}

}  // namespace

void bind_sorting(nb::module_& module) {
  bind_sort(
      module, "sort", sort,
      "A copy sorted along `axis`, or flattened if that is None. NaN ranks above every number.");
  bind_sort(module, "argsort", argsort,
            "The positions that sort `x` along `axis`. Equal elements keep their order.");
}

}  // namespace strida::python
