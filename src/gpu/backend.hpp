#pragma once

#include <memory>

#include "gpu/runtime.hpp"

namespace strida::gpu {

/// The portable kernels on one runtime.
std::unique_ptr<Backend> make_backend(std::unique_ptr<Runtime> runtime);

// A count is 0 when the driver or loader is missing. Opening a missing device throws DeviceError.
int cuda_device_count();
std::unique_ptr<Runtime> open_cuda(int index);

/// Hardware adapters come before software ones.
int webgpu_adapter_count();
bool webgpu_adapter_is_software(int index);
std::unique_ptr<Runtime> open_webgpu(int index);

}  // namespace strida::gpu
