#include "strida/complex.hpp"

#include "exchange.hpp"
#include "strida/elementwise.hpp"

namespace strida::python {
namespace {

/// A plain number takes the precision and the device of the other part.
Array from_either(const ArrayLike& real_part, const ArrayLike& imaginary_part) {
  const Array* model = real_part.array() != nullptr ? real_part.array() : imaginary_part.array();
  const auto as_array = [&](const ArrayLike& part) {
    if (part.array() != nullptr || model == nullptr) return asarray(part);
    const ArrayLike operands[] = {*model, part};
    return asarray(part, {result_type(operands), model->device()});
  };
  return complex(as_array(real_part), as_array(imaginary_part));
}

}  // namespace

void bind_complex(nb::module_& module) {
  module.def("real", real, "x"_a, "The real parts, as a view.");
  module.def("imag", imag, "x"_a, "The imaginary parts, as a view; zeros for a real array.");
  module.def("conj", conj, "x"_a, "The complex conjugate; a copy of a real array.");
  module.def(
      "angle", [](const Array& x, bool deg) { return angle(x, {deg}); }, "x"_a, "deg"_a = false,
      "The angle from the positive real axis, between -pi and pi, or in degrees.");
  module.def(
      "complex",
      [](Data real_part, Data imaginary_part) {
        return apply(from_either, real_part.object, imaginary_part.object);
      },
      "real"_a, "imag"_a, "The complex numbers with these parts, which broadcast together.");
}

}  // namespace strida::python
