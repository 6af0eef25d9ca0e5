#include <nanobind/stl/string.h>

#include "convert.hpp"
#include "core/error.hpp"

namespace strida::python {
namespace {

/// What Python holds; `Device` itself also converts from a string.
struct DeviceObject {
  Device device;
};

bool names_device(DeviceObject self, nb::handle other) {
  try {
    return Convert<Device>::from(other) == self.device;
  } catch (const Error&) {
    return false;
  }
}

std::string kind_name(DeviceObject self) {
  const std::string name = to_string(self.device);
  return name.substr(0, name.find(':'));
}

nb::typed<nb::list, DeviceObject> present_devices() {
  nb::typed<nb::list, DeviceObject> present;
  for (const Device device : without_gil(devices)) present.append(device);
  return present;
}

void bind_device_class(nb::module_& module) {
  nb::class_<DeviceObject>(module, "Device", nb::is_final(),
                           "Where an array lives and is computed. It equals its name.")
      .def(
          "__init__", [](DeviceObject* self, Device device) { new (self) DeviceObject{device}; },
          "name"_a,
          "\"cpu\", \"cuda\", \"cuda:1\", \"webgpu\", or \"gpu\": CUDA, else a WebGPU adapter that "
          "is not software.")
      .def_static(
          "best", [] { return without_gil(Device::best); },
          "What \"gpu\" names, or the CPU where there is no GPU.")
      .def_prop_ro("kind", kind_name, "\"cpu\", \"cuda\" or \"webgpu\".")
      .def_prop_ro(
          "index", [](DeviceObject self) { return self.device.index(); }, "Which one of its kind.")
      .def("__eq__", names_device, nb::arg().none(),
           nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](nb::handle self) { return nb::hash(nb::str(self)); })
      .def("__str__", [](DeviceObject self) { return to_string(self.device); })
      .def("__repr__",
           [](DeviceObject self) { return text("Device('{}')", to_string(self.device)); })
      .def("__reduce__", [](nb::handle self) {
        return nb::make_tuple(self.type(), nb::make_tuple(nb::str(self)));
      });
}

}  // namespace

Device Convert<Device>::from(nb::handle object) {
  if (nb::isinstance<nb::str>(object)) return {nb::cast<std::string>(object)};
  DeviceObject held;
  if (!nb::try_cast(object, held)) fail_type("a Device or a device's name", object);
  return held.device;
}

nb::object Convert<Device>::to(Device device) { return nb::cast(DeviceObject{device}); }

void bind_devices(nb::module_& module) {
  bind_device_class(module);
  module.def("devices", present_devices, "Every device present, the CPU first.");
  module.def("device_name", device_name, "device"_a, "The hardware behind a device.");
  module.def("supports", supports, "device"_a, "dtype"_a,
             "Whether arrays of this dtype can live there. A WebGPU adapter may lack float64.");
  module.def("default_float", default_float, "device"_a,
             "float64, or float32 on a device that lacks it.");
  module.def(
      "default_device", default_device,
      "Where arrays are created when no device is named: the CPU, or what STRIDA_DEVICE names.");
  module.def("set_default_device", set_default_device, "device"_a,
             "Sets where arrays are created when no device is named.");
  module.def("synchronize", synchronize, "device"_a, nb::call_guard<nb::gil_scoped_release>(),
             "Waits for all work that has been launched on the device.");
  module.def(
      "set_deterministic", set_deterministic, "enabled"_a,
      "Makes the rounding of a float scatter-sum repeat from run to run, as all other results do.");
}

}  // namespace strida::python
