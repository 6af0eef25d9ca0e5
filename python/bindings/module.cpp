#include "module.hpp"

NB_MODULE(_core, module) {
  using namespace strida::python;
  // The dtypes and the exception types live as long as the process.
  nb::set_leak_warnings(false);
  module.attr("__version__") = STRIDA_VERSION;

  bind_errors(module);
  bind_dtypes(module);
  bind_devices(module);
  bind_array(module);
  bind_creation(module);
  bind_elementwise(module);
  bind_complex(module);
  bind_numeric(module);
  bind_manipulation(module);
  bind_reduction(module);
  bind_statistics(module);
  bind_indexing(module);
  bind_sorting(module);
  bind_counting(module);
  bind_linalg(module);
  bind_evaluation(module);
  bind_io(module);
}
