#ifdef STRIDA_HAS_CUDA
#include "gpu/cuda/driver.hpp"

#include "core/error.hpp"

namespace strida::gpu::cuda {
namespace {

void check_with(const Driver& api, CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  const char* reason = nullptr;
  api.cuGetErrorString(result, &reason);
  fail<DeviceError>("cuda: {} failed: {} (error {})", action,
                    reason != nullptr ? reason : "unknown", static_cast<int>(result));
}

Driver start_driver() {
  constexpr int major_step = 1000;
  Driver api;
  int version = 0;
  check_with(api, api.cuDriverGetVersion(&version), "asking the driver's version");
  if (version / major_step < CUDA_VERSION / major_step) {
    fail<DeviceError>("cuda: expected a driver for CUDA {}, got one for CUDA {}",
                      CUDA_VERSION / major_step, version / major_step);
  }
  check_with(api, api.cuInit(0), "starting the driver");
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver& only = *new Driver(start_driver());
  return only;
}

void check(CUresult result, std::string_view action) { check_with(driver(), result, action); }

Context::Context(int index) {
  const Driver& api = driver();
  api.fork_guard.check("cuda");
  int count = 0;
  check(api.cuDeviceGetCount(&count), "counting devices");
  if (index < 0 || index >= count) {
    fail<DeviceError>("cuda: {} devices were found", count);
  }
  check(api.cuDeviceGet(&device, index), "finding the device");
  check(api.cuDevicePrimaryCtxRetain(&handle, device), "opening the device");
  const Current current(*this);
  check(api.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "creating a stream");
}

int Context::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device), "describing the device");
  return value;
}

Current::Current(const Context& context) {
  const Driver& api = driver();
  api.fork_guard.check("cuda");
  CUcontext found = nullptr;
  check(api.cuCtxGetCurrent(&found), "using the device");
  if (found == context.handle) return;
  check(api.cuCtxSetCurrent(context.handle), "using the device");
  displaced_ = found;
}

Current::~Current() {
  if (displaced_ != nullptr) driver().cuCtxSetCurrent(displaced_);
}

}  // namespace strida::gpu::cuda
#endif
