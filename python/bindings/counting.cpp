#include "strida/counting.hpp"

#include "convert.hpp"

namespace strida::python {
namespace {

nb::object most_frequent(const Array& x, std::optional<int> axis, bool keepdims) {
  const auto [values, counts] = mode(x, {axis, keepdims});
  return named_tuple("ModeResult", values, counts);
}

nb::object values_and_counts(const Array& x) {
  const auto [values, counts] = without_gil([&] { return unique_counts(x); });
  return named_tuple("UniqueCountsResult", values, counts);
}

nb::object values_and_inverse(const Array& x) {
  const auto [values, inverse] = without_gil([&] { return unique_inverse(x); });
  return named_tuple("UniqueInverseResult", values, inverse);
}

nb::object values_and_all(const Array& x) {
  const auto [values, indices, inverse, counts] = without_gil([&] { return unique_all(x); });
  return named_tuple("UniqueAllResult", values, indices, inverse, counts);
}

nb::object values_and_requested(const Array& x, bool return_index, bool return_inverse,
                                bool return_counts, std::optional<int> axis, bool equal_nan) {
  const UniqueResult result = without_gil(
      [&] { return unique(x, {return_index, return_inverse, return_counts, axis, equal_nan}); });
  std::vector<Array> arrays = {result.values};
  for (const auto& requested : {result.indices, result.inverse_indices, result.counts}) {
    if (requested) arrays.push_back(*requested);
  }
  return arrays.size() == 1 ? to_object(result.values) : nb::cast(arrays);
}

}  // namespace

void bind_counting(nb::module_& module) {
  module.def("mode", most_frequent, "x"_a, "axis"_a = nb::none(), "keepdims"_a = false,
             nb::sig("def mode(x: Array, axis: int | None = None, keepdims: bool = False) -> "
                     "strida._typing.ModeResult"),
             "The most frequent value along `axis`, or of all, and its count.\n\n"
             "The smallest value wins a tie. NaNs count as one value, and -0.0 as 0.0.");
  module.def("unique_values", unique_values, nb::call_guard<nb::gil_scoped_release>(),
             nb::sig("def unique_values(x: Array, /) -> Array"),
             "The distinct values in ascending order, each NaN on its own.");
  module.def("unique_counts", values_and_counts,
             nb::sig("def unique_counts(x: Array, /) -> strida._typing.UniqueCountsResult"),
             "`unique_values`, and how often each occurs.");
  module.def("unique_inverse", values_and_inverse,
             nb::sig("def unique_inverse(x: Array, /) -> strida._typing.UniqueInverseResult"),
             "`unique_values`, and the place among them of each element, in the shape of `x`.");
  module.def("unique_all", values_and_all,
             nb::sig("def unique_all(x: Array, /) -> strida._typing.UniqueAllResult"),
             "`unique_values` with their first positions in the flattened `x`, the inverse and the "
             "counts.");
  module.def(
      "unique", values_and_requested, "ar"_a, "return_index"_a = false, "return_inverse"_a = false,
      "return_counts"_a = false, "axis"_a = nb::none(), nb::kw_only(), "equal_nan"_a = true,
      nb::sig("def unique(ar: Array, return_index: bool = False, return_inverse: bool = False, "
              "return_counts: bool = False, axis: int | None = None, *, equal_nan: bool = True) -> "
              "typing.Any"),
      "NumPy's `unique`: the sorted distinct values, or slices along `axis`, with NaNs merged.\n\n"
      "If more is asked for, the result is a tuple in the order of the arguments.");
}

}  // namespace strida::python
