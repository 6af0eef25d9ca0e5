#include "strida/evaluation.hpp"

#include <nanobind/stl/string.h>

#include <algorithm>

#include "convert.hpp"
#include "core/error.hpp"
#include "core/settings.hpp"
#include "plan/devices.hpp"

namespace strida::python {
namespace {

/// The arguments that are arrays, and the items of those that are tuples or lists.
std::vector<Array> arrays_among(const auto& arguments) {
  std::vector<Array> arrays;
  for (const nb::handle argument : arguments) {
    if (const Array* array = array_in(argument)) {
      arrays.push_back(*array);
    } else if (nb::isinstance<nb::tuple>(argument) || nb::isinstance<nb::list>(argument)) {
      for (Array& item : Convert<std::vector<Array>>::from(argument))
        arrays.push_back(std::move(item));
    } else {
      fail_type("a strida array, or a tuple or list of them", argument);
    }
  }
  return arrays;
}

void evaluate(std::span<PyObject* const> arguments) {
  if (const Array* only = arguments.size() == 1 ? array_in(arguments[0]) : nullptr) {
    without_gil([&] { eval(std::span(only, 1)); });
    return;
  }
  const std::vector<Array> arrays = arrays_among(arguments);
  without_gil([&] { eval(std::span(arrays)); });
}

/// Python calls this directly. Packing the arguments for nanobind would add a tenth to a small job.
PyObject* call_eval(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) noexcept {
  try {
    evaluate({arguments, static_cast<size_t>(count)});
    return nb::none().release().ptr();
  } catch (...) {
    set_python_error();
    return nullptr;
  }
}

void bind_eval(nb::module_& module) {
  static PyMethodDef definitions[] = {
      {"eval", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(call_eval)), METH_FASTCALL,
       "eval(*arrays)\n--\n\n"
       "Computes the arrays, or tuples and lists of them, in one plan and waits for them."},
      {}};
  if (PyModule_AddFunctions(module.ptr(), definitions) != 0) nb::raise_python_error();
}

void force_named_strategy(const std::string& name) {
  constexpr std::string_view names[] = {"automatic", "dense",     "hash",
                                        "direct",    "partition", "sort"};
  const auto* found = std::ranges::find(names, name);
  if (found == std::end(names)) fail<ValueError>("force_strategy: there is no strategy '{}'", name);
  force_strategy(static_cast<Strategy>(found - names));
}

nb::typed<nb::tuple, int, int, int> memory_usage(Device device) {
  const Allocator::Usage usage = backend_of(device).allocator().usage();
  return nb::make_tuple(usage.live_bytes, usage.cached_bytes, usage.peak_bytes);
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  bind_eval(module);
  module.def(
      "explain", [](const nb::args& arrays) { return explain(arrays_among(arrays)); }, "arrays"_a,
      nb::sig("def explain(*arrays: Array | collections.abc.Sequence[Array]) -> str"),
      "What `eval` would run: a line such as \"2 kernels on cpu\", then each kernel. Runs "
      "nothing.");
  module.def("set_fusion", set_fusion, "enabled"_a,
             "Turns fusion on or off for the process. It starts on, unless STRIDA_FUSE is 0.");
  module.def("_force_strategy", force_named_strategy, "name"_a,
             "For tests: counts, sorts and scatters in the named way wherever it can be used.");
  module.def("_memory_usage", memory_usage, "device"_a,
             "For tests: the live, cached and peak bytes. The peak restarts at each call.");
}

}  // namespace strida::python
