#pragma once

#include <cuda.h>

#include <string_view>

#include "gpu/cuda/library.hpp"
#include "gpu/host.hpp"

namespace strida::gpu::cuda {

/// The functions of the CUDA driver that strida calls.
struct Driver {
  Library library{"libcuda.so.1"};
  STRIDA_IMPORT(cuInit);
  STRIDA_IMPORT(cuDriverGetVersion);
  STRIDA_IMPORT(cuGetErrorString);
  STRIDA_IMPORT(cuDeviceGetCount);
  STRIDA_IMPORT(cuDeviceGet);
  STRIDA_IMPORT(cuDeviceGetName);
  STRIDA_IMPORT(cuDeviceGetAttribute);
  STRIDA_IMPORT(cuDeviceTotalMem);
  STRIDA_IMPORT(cuDevicePrimaryCtxRetain);
  STRIDA_IMPORT(cuCtxGetCurrent);
  STRIDA_IMPORT(cuCtxSetCurrent);
  STRIDA_IMPORT(cuCtxSynchronize);
  STRIDA_IMPORT(cuStreamCreate);
  STRIDA_IMPORT(cuStreamQuery);
  STRIDA_IMPORT(cuStreamWaitEvent);
  STRIDA_IMPORT(cuStreamSynchronize);
  STRIDA_IMPORT(cuEventCreate);
  STRIDA_IMPORT(cuEventQuery);
  STRIDA_IMPORT(cuEventRecord);
  STRIDA_IMPORT(cuEventSynchronize);
  STRIDA_IMPORT(cuMemAlloc);
  STRIDA_IMPORT(cuMemFree);
  STRIDA_IMPORT(cuMemHostAlloc);
  STRIDA_IMPORT(cuMemcpyHtoDAsync);
  STRIDA_IMPORT(cuMemcpyDtoHAsync);
  STRIDA_IMPORT(cuMemsetD32Async);
  STRIDA_IMPORT(cuModuleLoadData);
  STRIDA_IMPORT(cuModuleUnload);
  STRIDA_IMPORT(cuModuleGetFunction);
  STRIDA_IMPORT(cuLaunchKernel);
  ForkGuard fork_guard;
};

/// Initialised. Throws DeviceError if there is none, or it is older than strida's headers.
const Driver& driver();

/// Throws DeviceError unless the driver's call succeeded.
void check(CUresult result, std::string_view action);

/// A device's primary context, which other libraries share, and strida's one stream on it. Both
/// last as long as the process.
struct Context {
  explicit Context(int index);

  int attribute(CUdevice_attribute which) const;

  CUdevice device = 0;
  CUcontext handle = nullptr;
  CUstream stream = nullptr;
};

/// Makes a context current on this thread for a scope. If the thread had another, such as PyTorch's
/// for a second GPU, it gets that back.
class Current {
 public:
  explicit Current(const Context& context);
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();

 private:
  CUcontext displaced_ = nullptr;
};

}  // namespace strida::gpu::cuda
