#include "strida/indexing.hpp"

#include "core/error.hpp"
#include "exchange.hpp"

namespace strida::python {
namespace {

std::optional<ScatterReduce> reduction_named(nb::handle object) {
  if (object.is_none()) return std::nullopt;
  const nb::str given(object);
  const std::string_view name = given.c_str();
  if (name == "sum") return ScatterReduce::sum;
  if (name == "prod") return ScatterReduce::prod;
  if (name == "min") return ScatterReduce::min;
  if (name == "max") return ScatterReduce::max;
  if (name == "mean") return ScatterReduce::mean;
  fail<ValueError>(
      "scatter: expected reduce to be None, 'sum', 'prod', 'min', 'max' or 'mean', got {}",
      nb::repr(object).c_str());
}

/// An empty list has no integers to show its dtype.
Array indices_into(const Array& x, Data indices) {
  const bool is_empty_list =
      nb::isinstance<nb::list>(indices.object) && nb::len(indices.object) == 0;
  return is_empty_list ? empty({0}, {int64, x.device()}) : to_array_beside(indices.object, x);
}

}  // namespace

void bind_indexing(nb::module_& module) {
  module.def(
      "take",
      [](const Array& x, Data indices, std::optional<int> axis) {
        return take(x, indices_into(x, indices), {axis});
      },
      "x"_a, "indices"_a, "axis"_a = nb::none(),
      "The slices of `x` at `indices`, whose axes take the place of `axis`.\n\n"
      "With no axis `x` is flattened. An index out of range raises IndexError, at the latest when "
      "the\n"
      "result is read.");
  module.def(
      "take_along_axis",
      [](const Array& x, Data indices, int axis) {
        return take_along_axis(x, indices_into(x, indices), {axis});
      },
      "x"_a, "indices"_a, "axis"_a = -1,
      "`out[i, j] = x[i, indices[i, j]]` for axis 1. The other axes broadcast.");
  module.def(
      "scatter",
      [](const Array& x, Data indices, Data updates, int axis, nb::handle reduce,
         bool include_self) {
        return scatter(x, indices_into(x, indices), Operand(updates.object, &x),
                       {axis, reduction_named(reduce), include_self});
      },
      "x"_a, "indices"_a, "updates"_a, "axis"_a = 0, "reduce"_a = nb::none(),
      "include_self"_a = true,
      nb::sig("def scatter(x: Array, indices: strida._typing.ArrayLike, updates: "
              "strida._typing.ArrayLike, axis: int = 0, reduce: strida._typing.ScatterReduce | "
              "None = None, include_self: bool = True) -> Array"),
      "A copy of `x` with `out[i, indices[i, j]]` combined with `updates[i, j]`, for axis 1.\n\n"
      "`indices` has the rank of `x`, or is 1-d and picks whole slices. With no `reduce` the last\n"
      "update wins. `include_self` says whether an updated element counts in its own reduction.");
}

}  // namespace strida::python
