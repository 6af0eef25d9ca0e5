#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "gpu/cuda/driver.hpp"

namespace strida::gpu::cuda {

/// Copies between pageable memory and the device, through pinned memory that the device can reach
/// on its own. The context must be current. Thread-safe.
class Transfers {
 public:
  explicit Transfers(CUstream stream) : stream_(stream) {}

  void upload(CUdeviceptr destination, const std::byte* source, int64_t bytes);
  void download(CUdeviceptr source, std::byte* destination, int64_t bytes);

 private:
  /// While the device copies one, the host works on the other.
  struct Stage {
    void* memory = nullptr;
    CUevent copied = nullptr;
  };

  const Stage& stage_for(int64_t chunk);

  CUstream stream_;
  std::mutex mutex_;
  std::array<Stage, 2> stages_;
};

}  // namespace strida::gpu::cuda
