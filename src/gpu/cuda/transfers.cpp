#ifdef STRIDA_HAS_CUDA
#include "gpu/cuda/transfers.hpp"

#include <algorithm>
#include <vector>

#include "core/layout.hpp"
#include "gpu/cuda/streams.hpp"

namespace strida::gpu::cuda {
namespace {

constexpr int64_t stage_bytes = 8 << 20;
/// The driver takes a copy of this much at the call, without waiting for the stream.
constexpr int64_t direct_upload_bytes = 64 << 10;

int64_t chunk_bytes(int64_t chunk, int64_t total) {
  return std::min(stage_bytes, total - chunk * stage_bytes);
}

}  // namespace

void Transfers::upload(CUdeviceptr destination, const std::byte* source, int64_t bytes) {
  const Driver& api = driver();
  const std::lock_guard lock(mutex_);
  if (bytes <= direct_upload_bytes) {
    // A copy of our own is certainly pageable; the driver would read pinned memory later.
    const std::vector<std::byte> pageable(source, source + bytes);
    return check(api.cuMemcpyHtoDAsync(destination, pageable.data(), bytes, stream_), "uploading");
  }
  for (int64_t chunk = 0; chunk < ceil_div(bytes, stage_bytes); ++chunk) {
    const Stage& stage = stage_for(chunk);
    const int64_t size = chunk_bytes(chunk, bytes);
    check(api.cuEventSynchronize(stage.copied), "uploading");
    copy_in_parallel(stage.memory, source + chunk * stage_bytes, size);
    check(api.cuMemcpyHtoDAsync(destination + chunk * stage_bytes, stage.memory, size, stream_),
          "uploading");
    check(api.cuEventRecord(stage.copied, stream_), "uploading");
  }
}

void Transfers::download(CUdeviceptr source, std::byte* destination, int64_t bytes) {
  const Driver& api = driver();
  const std::lock_guard lock(mutex_);
  const auto request = [&](int64_t chunk) {
    const Stage& stage = stage_for(chunk);
    check(api.cuMemcpyDtoHAsync(stage.memory, source + chunk * stage_bytes,
                                chunk_bytes(chunk, bytes), stream_),
          "downloading");
    check(api.cuEventRecord(stage.copied, stream_), "downloading");
  };
  const int64_t chunks = ceil_div(bytes, stage_bytes);
  request(0);
  for (int64_t chunk = 0; chunk < chunks; ++chunk) {
    if (chunk + 1 < chunks) request(chunk + 1);
    const Stage& stage = stage_for(chunk);
    wait_until([&] { return api.cuEventQuery(stage.copied); }, "waiting for a result");
    copy_in_parallel(destination + chunk * stage_bytes, stage.memory, chunk_bytes(chunk, bytes));
  }
}

const Transfers::Stage& Transfers::stage_for(int64_t chunk) {
  Stage& stage = stages_[chunk % stages_.size()];
  if (stage.copied == nullptr) {
    check(driver().cuEventCreate(&stage.copied, CU_EVENT_DISABLE_TIMING), "creating an event");
  }
  if (stage.memory == nullptr) {
    check(driver().cuMemHostAlloc(&stage.memory, stage_bytes, 0), "pinning memory");
  }
  return stage;
}

}  // namespace strida::gpu::cuda
#endif
