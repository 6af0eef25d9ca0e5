#include <cstring>
#include <new>

#include "module.hpp"

namespace strida::python {
namespace {

PyObject* axis_error = nullptr;
PyObject* device_error = nullptr;

/// A message may quote a path or a file, whose bytes need not be UTF-8.
nb::object message_of(const std::exception& error) {
  const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
  return nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "backslashreplace"));
}

void set_error(PyObject* type, const std::exception& error) {
  PyErr_SetObject(type, message_of(error).ptr());
}

/// Any exception that is not strida's passes through.
void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const AxisError& error) {
    set_error(axis_error, error);
  } catch (const ValueError& error) {
    set_error(PyExc_ValueError, error);
  } catch (const TypeError& error) {
    set_error(PyExc_TypeError, error);
  } catch (const IndexError& error) {
    set_error(PyExc_IndexError, error);
  } catch (const OverflowError& error) {
    set_error(PyExc_OverflowError, error);
  } catch (const DeviceError& error) {
    set_error(device_error, error);
  } catch (const MemoryError& error) {
    set_error(PyExc_MemoryError, error);
  } catch (const FileError& error) {
    // Given a number, OSError picks its subclass, such as FileNotFoundError.
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code, message_of(error)).ptr());
  }
}

}  // namespace

void set_python_error() noexcept {
  try {
    translate(std::current_exception(), nullptr);
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    set_error(PyExc_RuntimeError, error);
  }
}

void bind_errors(nb::module_& module) {
  const nb::tuple axis_bases =
      nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_IndexError));
  axis_error = PyErr_NewExceptionWithDoc(
      "strida._core.AxisError", "An axis that the array does not have.", axis_bases.ptr(), nullptr);
  device_error = PyErr_NewExceptionWithDoc(
      "strida._core.DeviceError",
      "Arrays on different devices, a device that is missing or has failed, or a size past its "
      "limit.",
      PyExc_RuntimeError, nullptr);
  module.attr("AxisError") = nb::handle(axis_error);
  module.attr("DeviceError") = nb::handle(device_error);
  nb::register_exception_translator(translate);
}

}  // namespace strida::python
