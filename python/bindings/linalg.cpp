#include "strida/linalg.hpp"

#include "module.hpp"

namespace strida::python {

void bind_linalg(nb::module_& module) {
  module.def("matmul", matmul, "x1"_a, "x2"_a,
             "The matrix product over the last two axes; the others broadcast. A 1-d operand is a "
             "vector.");
}

}  // namespace strida::python
