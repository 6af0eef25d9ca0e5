#include "strida/indexing.hpp"

#include "core/error.hpp"
#include "subscript.hpp"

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

IndexMode mode_named(const char* function, const nb::str& given) {
  const std::string_view name = given.c_str();
  if (name == "raise") return IndexMode::raise;
  if (name == "wrap") return IndexMode::wrap;
  if (name == "clip") return IndexMode::clip;
  fail<ValueError>("{}: expected mode to be 'raise', 'wrap' or 'clip', got '{}'", function, name);
}

void bind_reads(nb::module_& module) {
  module.def(
      "take",
      [](const Array& x, Data indices, std::optional<int> axis, const nb::str& mode) {
        return take(x, indices_into(x, indices.object), {axis, mode_named("take", mode)});
      },
      "x"_a, "indices"_a, "axis"_a = nb::none(), nb::kw_only(), "mode"_a = "raise",
      "The slices of `x` at `indices`, whose axes take the place of `axis`.\n\n"
      "With no axis `x` is flattened. An index out of range raises IndexError, at the latest when\n"
      "the result is read, unless `mode` is 'wrap' or 'clip'.");
  module.def(
      "take_along_axis",
      [](const Array& x, Data indices, int axis) {
        return take_along_axis(x, indices_into(x, indices.object), {axis});
      },
      "x"_a, "indices"_a, "axis"_a = -1,
      "`out[i, j] = x[i, indices[i, j]]` for axis 1. The other axes broadcast.");
  module.def(
      "compress",
      [](Data condition, const Array& x, std::optional<int> axis) {
        const Array mask = to_array_beside(condition.object, x);
        return without_gil([&] { return compress(mask, x, {axis}); });
      },
      "condition"_a, "x"_a, "axis"_a = nb::none(),
      "The slices of `x` where the 1-d `condition` is nonzero. With no axis `x` is flattened.");
  module.def(
      "extract",
      [](Data condition, const Array& x) {
        const Array mask = to_array_beside(condition.object, x);
        return without_gil([&] { return extract(mask, x); });
      },
      "condition"_a, "x"_a, "The elements of `x` where `condition` is nonzero, both flattened.");
  module.def(
      "repeat",
      [](const Array& x, Data repeats, std::optional<int> axis) {
        if (const auto count = plain_number(repeats.object)) return repeat(x, *count, {axis});
        const Array counts = indices_into(x, repeats.object);
        return without_gil([&] { return repeat(x, counts, {axis}); });
      },
      "x"_a, "repeats"_a, "axis"_a = nb::none(),
      "Each slice of `x`, `repeats` times in a row: one count for all, or one for each.\n\n"
      "With no axis `x` is flattened.");
}

Array ravel_coordinates(nb::handle multi_index, const Dims& shape, const nb::str& mode) {
  std::vector<Array> coordinates;
  for (const nb::handle item : multi_index) {
    coordinates.push_back(coordinates.empty() ? to_array(item, {})
                                              : indices_into(coordinates.front(), item));
  }
  const IndexOptions options{mode_named("ravel_multi_index", mode)};
  return without_gil([&] { return ravel_multi_index(coordinates, shape, options); });
}

void bind_coordinates(nb::module_& module) {
  module.def(
      "unravel_index",
      [](Data indices, const Dims& shape) {
        const Array positions = to_array(indices.object, {});
        return without_gil([&] { return unravel_index(positions, shape); });
      },
      "indices"_a, "shape"_a,
      "The coordinates, one array for each axis, of positions counted in C order.");
  module.def("ravel_multi_index", ravel_coordinates, "multi_index"_a, "dims"_a, "mode"_a = "raise",
             "The positions in C order of coordinates, given as one array for each axis.");
  module.def(
      "one_hot",
      [](const Array& x, int64_t classes, std::optional<DType> dtype, int axis) {
        return one_hot(x, classes, {dtype, axis});
      },
      "x"_a, "num_classes"_a, nb::kw_only(), "dtype"_a = nb::none(), "axis"_a = -1,
      "1 at each label's place on a new axis, else 0. A label out of range gives only zeros.");
}

/// Another library's array is shared, since a write to a copy of it would be lost.
Array target_of(const char* function, nb::handle object) {
  if (!nb::hasattr(object, "__dlpack__")) {
    fail<TypeError>("{}: expected an array to write to, got {}", function, class_name(object));
  }
  return to_shared_array(object, {});
}

void bind_writes(nb::module_& module) {
  module.def(
      "put",
      [](Data target, Data indices, Data values, const nb::str& mode) {
        const Array x = target_of("put", target.object);
        const Array positions = indices_into(x, indices.object);
        const Array source = values_for(x, values.object);
        const IndexOptions options{mode_named("put", mode)};
        without_gil([&] { put(x, positions, source, options); });
      },
      "x"_a, "indices"_a, "values"_a, "mode"_a = "raise",
      "Writes `values`, repeated as often as needed, at positions of `x` counted in C order.");
  module.def(
      "put_along_axis",
      [](Data target, Data indices, Data values, int axis) {
        const Array x = target_of("put_along_axis", target.object);
        const Array positions = indices_into(x, indices.object);
        const Array source = values_for(x, values.object);
        without_gil([&] { put_along_axis(x, positions, source, {axis}); });
      },
      "x"_a, "indices"_a, "values"_a, "axis"_a = -1,
      "Writes `values`, broadcast, to the elements that `take_along_axis` reads.");
  module.def(
      "scatter",
      [](const Array& x, Data indices, Data updates, int axis, nb::handle reduce,
         bool include_self) {
        return scatter(x, indices_into(x, indices.object), Operand(updates.object, &x),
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

}  // namespace

void bind_indexing(nb::module_& module) {
  bind_reads(module);
  bind_writes(module);
  bind_coordinates(module);
}

}  // namespace strida::python
