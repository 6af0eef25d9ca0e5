#include "module.hpp"

#include <string>

namespace strida::python {
namespace {

/// Makes `strida.<name>`, which can be imported although it has no file.
nb::module_ add_submodule(nb::module_& core, const char* name, const char* description) {
  const std::string path = std::string("strida.") + name;
  PyObject* const added = PyImport_AddModule(path.c_str());
  if (added == nullptr) nb::raise_python_error();
  auto submodule = nb::borrow<nb::module_>(added);
  submodule.doc() = description;
  core.attr(name) = submodule;
  return submodule;
}

}  // namespace
}  // namespace strida::python

NB_MODULE(_core, module) {
  using namespace strida::python;
  // The dtypes and the exception types live as long as the process.
  nb::set_leak_warnings(false);
  module.attr("__version__") = STRIDA_VERSION;

  supervise_computations();
  bind_errors(module);
  bind_dtypes(module);
  bind_devices(module);
  bind_array(module);
  bind_creation(module);
  bind_elementwise(module);
  bind_complex(module);
  bind_numeric(module);
  bind_manipulation(module);
  bind_views(module);
  bind_assembly(module);
  bind_products(module);
  bind_reduction(module);
  bind_statistics(module);
  bind_indexing(module);
  bind_searching(module);
  bind_sorting(module);
  bind_counting(module);
  bind_linalg(module);
  bind_evaluation(module);
  bind_io(module);
  bind_random(add_submodule(module, "random", "Counter-based random numbers."));
  bind_special(add_submodule(module, "special", "Special functions, with SciPy's names."));
  bind_methods(module);
}
