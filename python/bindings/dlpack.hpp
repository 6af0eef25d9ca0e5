#pragma once

#include <optional>

#include "convert.hpp"

namespace strida::python {

/// The elements of an object that has `__dlpack__`, by the rules of the standard's `from_dlpack`.
Array import_dlpack(nb::handle object, std::optional<Device> device, std::optional<bool> copy);

/// Adds `from_dlpack` to the module, and `__dlpack__` and `__dlpack_device__` to `Array`.
void bind_dlpack(nb::module_& module, nb::class_<Array>& type);

}  // namespace strida::python
