#pragma once

#include "graph/backend.hpp"
#include "strida/device.hpp"

namespace strida {

/// Opens the device at first use; throws DeviceError if it is not there.
Backend& backend_of(Device device);

/// For tests: puts a stand-in behind a device that has not been used yet.
void install_backend(Device device, std::unique_ptr<Backend> backend);

}  // namespace strida
