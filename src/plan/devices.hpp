#pragma once

#include "graph/backend.hpp"
#include "strida/device.hpp"

namespace strida {

/// Opens the device at first use; throws DeviceError if it is not there.
Backend& backend_of(Device device);

}  // namespace strida
