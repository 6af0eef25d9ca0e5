#include "strida/manipulation.hpp"

#include "exchange.hpp"
#include "scalars.hpp"

namespace strida::python {
namespace {

Shape broadcast_all(const nb::args& arguments) {
  std::vector<Shape> shapes;
  for (const nb::handle shape : arguments) shapes.push_back(Convert<Shape>::from(shape));
  return broadcast_shapes(shapes);
}

void bind_standard_views(nb::module_& module) {
  module.def(
      "reshape",
      [](const Array& x, const Shape& shape, std::optional<bool> copy) {
        return to_mutable_object(reshape(x, shape, {copy}));
      },
      "x"_a, "shape"_a, nb::kw_only(), "copy"_a = nb::none(),
      "The same elements in C order under a new shape, in which one extent may be -1.\n\n"
      "The result is a view where one exists. `copy=False` makes it an error if none does.");
  module.def("permute_dims", permute_dims, "x"_a, "axes"_a,
             "A view with the axes in the given order.");
  module.def("matrix_transpose", matrix_transpose, "x"_a, "A view with the last two axes swapped.");
  module.def("moveaxis", moveaxis, "x"_a, "source"_a, "destination"_a,
             "A view with some axes in new places.");
  module.def("expand_dims", expand_dims, "x"_a, "axis"_a = 0, "A view with new axes of extent 1.");
  module.def(
      "squeeze",
      [](const Array& x, const Axes& axis) { return to_mutable_object(squeeze(x, axis)); }, "x"_a,
      "axis"_a = nb::none(), "A view without the named axes of extent 1, or without all of them.");
  module.def(
      "flip", [](const Array& x, const Axes& axis) { return flip(x, {axis}); }, "x"_a,
      "axis"_a = nb::none(), "A view reversed along the named axes, or along all.");
}

void bind_broadcasts(nb::module_& module) {
  module.def(
      "broadcast_to", broadcast_to, "x"_a, "shape"_a,
      "A view repeated to fill `shape`. A write to one in which elements repeat is refused.");
  module.def(
      "broadcast_shapes", broadcast_all, "shapes"_a,
      nb::sig(
          "def broadcast_shapes(*shapes: int | collections.abc.Sequence[int]) -> tuple[int, ...]"),
      "The shape to which all of these broadcast.");
  module.def(
      "broadcast_arrays",
      [](const nb::args& arrays) {
        return broadcast_arrays(Convert<std::vector<Array>>::from(arrays));
      },
      "arrays"_a, nb::sig("def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]"),
      "Views of the arrays, all of one shape.");
}

void bind_copies(nb::module_& module) {
  module.def(
      "copy", [](const Array& x) { return copy(x); }, "x"_a,
      "A new array in C order that shares nothing with `x`.");
  module.def(
      "ascontiguousarray",
      [](Data x, std::optional<DType> dtype) {
        return ascontiguousarray(to_array(x.object, {.dtype = dtype}));
      },
      "a"_a, "dtype"_a = nb::none(),
      "`a` if it is in C order already, else such a copy. A 0-d array stays 0-d.");
  module.def(
      "concat",
      [](const std::vector<Array>& arrays, std::optional<int> axis) {
        return concat(arrays, {axis});
      },
      "arrays"_a, "axis"_a.none() = 0,
      "The arrays joined along an axis that they have. `axis=None` flattens them first.");
  module.def(
      "stack", [](const std::vector<Array>& arrays, int axis) { return stack(arrays, {axis}); },
      "arrays"_a, "axis"_a = 0, "Arrays of one shape joined along a new axis.");
}

}  // namespace

void bind_manipulation(nb::module_& module) {
  bind_standard_views(module);
  bind_broadcasts(module);
  bind_copies(module);
}

}  // namespace strida::python
