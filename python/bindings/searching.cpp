#include "strida/searching.hpp"

#include "core/error.hpp"
#include "subscript.hpp"

namespace strida::python {
namespace {

Side side_named(const nb::str& given) {
  const std::string_view name = given.c_str();
  if (name == "left") return Side::left;
  if (name == "right") return Side::right;
  fail<ValueError>("searchsorted: expected side to be 'left' or 'right', got '{}'", name);
}

Array search_sorted(const Array& sorted, Data needles, const nb::str& side,
                    std::optional<Data> sorter) {
  SearchOptions options{side_named(side)};
  if (sorter) options.sorter = indices_into(sorted, sorter->object);
  const Operand sought(needles.object, &sorted);
  return without_gil([&] { return searchsorted(sorted, sought, options); });
}

Array is_in(Data elements, Data candidates, bool /*assume_unique*/, bool invert) {
  const Operand sought(elements.object, array_in(candidates.object));
  const Operand among(candidates.object, array_in(elements.object));
  return without_gil([&] { return isin(sought, among, {invert}); });
}

Array count_bins(const Array& x, std::optional<Data> weights, int64_t minlength) {
  BincountOptions options{.minlength = minlength};
  if (weights) options.weights = to_array_beside(weights->object, x);
  return without_gil([&] { return bincount(x, options); });
}

template <class Result>
void bind_positions(nb::module_& module, const char* name, Result (*function)(const Array&),
                    const char* description) {
  module.def(
      name, [function](const Array& x) { return without_gil([&] { return function(x); }); }, "x"_a,
      description);
}

}  // namespace

void bind_searching(nb::module_& module) {
  bind_positions(module, "nonzero", nonzero,
                 "The coordinates of the nonzero elements, in C order: one array for each axis.");
  bind_positions(module, "argwhere", argwhere,
                 "A matrix with a row of coordinates for each nonzero element.");
  bind_positions(module, "flatnonzero", flatnonzero,
                 "The positions of the nonzero elements in the flattened array.");
  module.def(
      "where",
      [](Data condition) {
        const Array mask = to_array(condition.object, {});
        return without_gil([&] { return where(mask); });
      },
      "condition"_a, "With only a condition: the same as `nonzero`.");
  module.def("searchsorted", search_sorted, "x1"_a, "x2"_a, "side"_a = "left",
             "sorter"_a = nb::none(),
             "Where each of `x2` would go in the ascending 1-d array `x1`. NaN comes last.\n\n"
             "`side` is 'left' or 'right' of the equal elements. `sorter` holds the indices that\n"
             "put `x1` in order, if it is not.");
  module.def("isin", is_in, "x1"_a, "x2"_a, "assume_unique"_a = false, "invert"_a = false,
             "Whether each element of `x1` equals any of `x2`. NaN equals nothing.\n\n"
             "`assume_unique` is accepted as in NumPy, and changes nothing.");
  module.def("bincount", count_bins, "x"_a, "weights"_a = nb::none(), "minlength"_a = 0,
             "How often each of 0, 1, ... occurs in a 1-d array of non-negative integers.\n\n"
             "With `weights`, their sums in the default float instead.");
}

}  // namespace strida::python
