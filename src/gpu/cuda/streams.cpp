#ifdef STRIDA_HAS_CUDA
#include "gpu/cuda/streams.hpp"

namespace strida::gpu::cuda {

// A wait refers to the event as it is at that call, so one event serves every time.
void CudaStreams::order(uintptr_t earlier, uintptr_t later) {
  if (earlier == later) return;
  const Driver& api = driver();
  const Current current(context_);
  const std::lock_guard lock(mutex_);
  if (event_ == nullptr) {
    check(api.cuEventCreate(&event_, CU_EVENT_DISABLE_TIMING), "creating an event");
  }
  check(api.cuEventRecord(event_, reinterpret_cast<CUstream>(earlier)), "ordering streams");
  check(api.cuStreamWaitEvent(reinterpret_cast<CUstream>(later), event_, 0), "ordering streams");
}

void CudaStreams::finish_own() {
  const Current current(context_);
  check(driver().cuStreamSynchronize(context_.stream), "waiting");
}

void CudaStreams::finish_all() {
  const Current current(context_);
  check(driver().cuCtxSynchronize(), "waiting");
}

}  // namespace strida::gpu::cuda
#endif
