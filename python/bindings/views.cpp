#include "strida/views.hpp"

#include "convert.hpp"
#include "core/error.hpp"
#include "strida/aliases.hpp"

namespace strida::python {
namespace {

/// Python counts strides in bytes.
Array strided_by_bytes(const Array& x, const std::optional<Shape>& shape,
                       const std::optional<Dims>& bytes) {
  Dims steps = bytes.value_or(strides(x));
  for (int axis = 0; bytes && axis < steps.size(); ++axis) {
    if (steps[axis] % itemsize(x.dtype()) != 0) {
      fail<ValueError>("as_strided: expected strides that are multiples of {} bytes, got {}",
                       itemsize(x.dtype()), to_string(*bytes));
    }
    steps[axis] /= itemsize(x.dtype());
  }
  return as_strided(x, shape.value_or(x.shape()), steps);
}

void bind_axis_views(nb::module_& module) {
  module.def("transpose", transpose, "a"_a, "axes"_a = nb::none(),
             "A view with the axes in the given order, or else reversed.");
  module.def("swapaxes", swapaxes, "a"_a, "axis1"_a, "axis2"_a, "A view with two axes swapped.");
  module.def("narrow", narrow, "x"_a, "axis"_a, "start"_a, "length"_a,
             "A view of `length` slices along `axis`, from `start` on.");
  module.def("flipud", flipud, "m"_a, "A view reversed along the first axis.");
  module.def("fliplr", fliplr, "m"_a, "A view reversed along the second axis.");
  module.def(
      "rot90", [](const Array& x, int64_t k, const Dims& axes) { return rot90(x, {k, axes}); },
      "m"_a, "k"_a = 1, "axes"_a = Dims{0, 1},
      "A view after `k` quarter turns from the first of the two axes towards the second.");
  module.def(
      "diagonal",
      [](const Array& x, int64_t offset, int axis1, int axis2) {
        return diagonal(x, {offset, axis1, axis2});
      },
      "a"_a, "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1,
      "A view in which two axes give way to one, at the end, along their diagonal.");
}

void bind_ranks(nb::module_& module) {
  module.def("ravel", ravel, "a"_a,
             "The elements in C order along one axis: a view if they lie so, else a copy.");
  module.def("flatten", flatten, "a"_a, "A copy of the elements in C order along one axis.");
  module.def("atleast_1d", atleast_1d, "a"_a, "A view with at least one axis.");
  module.def("atleast_2d", atleast_2d, "a"_a, "A view with at least two axes; a vector is a row.");
  module.def("atleast_3d", atleast_3d, "a"_a, "`atleast_2d`, with a third axis if it lacks one.");
  module.def("ndim", [](const Array& x) { return x.ndim(); }, "a"_a, "The number of axes.");
  module.def("shape", [](const Array& x) { return x.shape(); }, "a"_a, "The extent of each axis.");
  module.def(
      "size",
      [](const Array& x, std::optional<int> axis) { return axis ? x.shape(*axis) : x.size(); },
      "a"_a, "axis"_a = nb::none(), "The number of elements, or the extent of one axis.");
}

void bind_strides(nb::module_& module) {
  module.def(
      "sliding_window_view",
      [](const Array& x, const Shape& window, const Axes& axis) {
        return sliding_window_view(x, window, {axis});
      },
      "x"_a, "window_shape"_a, "axis"_a = nb::none(),
      "A view of every window: its position along the old axes, its elements along new last ones.");
  module.def("as_strided", strided_by_bytes, "x"_a, "shape"_a = nb::none(),
             "strides"_a = nb::none(),
             "A view with any shape and strides, in bytes, from the first element of `x`.\n\n"
             "Reaching outside the array that `x` is a view of is an error.");
  module.def("shares_memory", shares_memory, "a"_a, "b"_a,
             "Whether some element belongs to both, so that a write to one can show in the other.");
  module.def("may_share_memory", may_share_memory, "a"_a, "b"_a,
             "Whether the stretches of memory that the arrays span overlap.");
  module.def("bitcast", bitcast, "x"_a, "dtype"_a,
             "The same bytes read as `dtype`. If the widths differ, so does the last extent.\n\n"
             "Unlike NumPy's `view`, this is a new array, which does not write through.");
}

}  // namespace

void bind_views(nb::module_& module) {
  bind_axis_views(module);
  bind_ranks(module);
  bind_strides(module);
}

}  // namespace strida::python
