#include "strida/products.hpp"

#include <nanobind/stl/string_view.h>

#include "convert.hpp"
#include "core/error.hpp"

namespace strida::python {
namespace {

/// Host data goes to the device of the other operand.
std::vector<Array> operands_of(Data a, Data b) {
  return Convert<std::vector<Array>>::from(nb::make_tuple(a.object, b.object));
}

void bind_pair(nb::module_& module, const char* name, Array (*function)(const Array&, const Array&),
               const char* description) {
  module.def(
      name,
      [function](Data a, Data b) {
        const auto operands = operands_of(a, b);
        return function(operands[0], operands[1]);
      },
      "a"_a, "b"_a, description);
}

Array contract_axes(Data a, Data b, Data axes) {
  const auto operands = operands_of(a, b);
  if (int count = 0; !is_sequence(axes.object) && nb::try_cast(axes.object, count)) {
    return tensordot(operands[0], operands[1], count);
  }
  if (!is_sequence(axes.object) || nb::len(axes.object) != 2) {
    fail<ValueError>("tensordot: expected a number of axes or two lists of them, got {}",
                     nb::repr(axes.object).c_str());
  }
  return tensordot(operands[0], operands[1], Convert<Dims>::from(axes.object[0]),
                   Convert<Dims>::from(axes.object[1]));
}

}  // namespace

void bind_products(nb::module_& module) {
  module.def(
      "einsum",
      [](std::string_view subscripts, const nb::args& operands, nb::handle /*optimize*/) {
        return einsum(subscripts, Convert<std::vector<Array>>::from(operands));
      },
      "subscripts"_a, "operands"_a, "optimize"_a = true,
      nb::sig("def einsum(subscripts: str, *operands: strida._typing.ArrayLike, "
              "optimize: object = True) -> Array"),
      "Einstein's notation: `einsum(\"ij,jk->ik\", a, b)` is a matrix product.\n\n"
      "A letter names an axis, and `...` any others, which broadcast. A letter repeated within an\n"
      "operand takes a diagonal, and one that the output lacks is summed over. With no `->` the\n"
      "output is `...` and then the letters that occur once, sorted. Operands are always combined\n"
      "in the cheapest order, whatever `optimize` says.");
  module.def("tensordot", contract_axes, "a"_a, "b"_a, "axes"_a = 2,
             "The sum of products over the last `axes` axes of `a` and the first of `b`.\n\n"
             "`axes` may also be a list of axes for each, which pair up in order.");
  module.def(
      "vecdot",
      [](Data a, Data b, int axis) {
        const auto operands = operands_of(a, b);
        return vecdot(operands[0], operands[1], {axis});
      },
      "x1"_a, "x2"_a, nb::kw_only(), "axis"_a = -1,
      "`sum(conj(x1) * x2)` along one axis; the others broadcast.");
  bind_pair(module, "vdot", vdot, "`vecdot` of the flattened arrays.");
  bind_pair(
      module, "dot", dot,
      "The sum of products over the last axis of `a` and the second to last, or only, of `b`.");
  bind_pair(module, "inner", inner, "The sum of products over the last axis of each.");
  bind_pair(module, "outer", outer, "The matrix of each element of `a` times each of `b`.");
  bind_pair(module, "kron", kron,
            "The Kronecker product: a block for each element of `a`, that element times `b`.");
}

}  // namespace strida::python
