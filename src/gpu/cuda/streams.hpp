#pragma once

#include <mutex>

#include "core/interruption.hpp"
#include "gpu/cuda/driver.hpp"
#include "graph/streams.hpp"

namespace strida::gpu::cuda {

class CudaStreams final : public Streams {
 public:
  explicit CudaStreams(const Context& context) : context_(context) {}

  uintptr_t own() const override { return reinterpret_cast<uintptr_t>(context_.stream); }
  void order(uintptr_t earlier, uintptr_t later) override;
  void finish_own() override;
  void finish_all() override;

 private:
  Context context_;
  std::mutex mutex_;
  CUevent event_ = nullptr;
};

/// Spins on a query of a stream or an event, as the driver's own waits do, but can be interrupted.
template <class Query>
void wait_until(const Query& query, std::string_view action) {
  CUresult result = query();
  for (; result == CUDA_ERROR_NOT_READY; result = query()) check_interrupt();
  check(result, action);
}

}  // namespace strida::gpu::cuda
