#pragma once

#include <array>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "gpu/webgpu/pipeline.hpp"

namespace strida::gpu::webgpu {

/// Runs commands in order. A submit costs many times a dispatch, so they are batched. Not
/// thread-safe.
class Queue {
 public:
  explicit Queue(Context& context);

  void dispatch(const Pipeline& pipeline, int64_t groups, std::span<const Binding> bindings,
                std::span<const uint32_t> scalar_words);
  void clear(const Buffer& buffer);
  void upload(const Buffer& destination, const std::byte* source, int64_t bytes);
  void download(const Buffer& source, int64_t offset, std::byte* destination, int64_t bytes);

  /// Submits the batch, and waits for everything.
  void finish();
  /// Waits for what has been submitted.
  void drain();

 private:
  /// What is recorded and not yet submitted.
  struct Batch {
    Owned<WGPUCommandEncoder, wgpuCommandEncoderRelease> encoder;
    Owned<WGPUComputePassEncoder, wgpuComputePassEncoderRelease> pass;
    std::vector<uint32_t> uniform_words;
    int commands = 0;
  };

  /// Memory that the host can map. While one is copied on the device, the host works on the other.
  struct Stage {
    OwnedBuffer buffer;
    WGPUSubmissionIndex last_use = 0;
  };
  using Stages = std::array<Stage, 2>;

  WGPUCommandEncoder encoder();
  WGPUComputePassEncoder pass();
  void end_pass();
  WGPUBindGroupEntry place_uniforms(std::span<const uint32_t> words);
  void count_command();
  WGPUSubmissionIndex submit();
  /// Runs callbacks until `is_done`. After a while it sleeps on `submission`, or on everything.
  void wait_until(const std::function<bool()>& is_done, const WGPUSubmissionIndex* submission);
  void await_earlier_batches();

  OwnedBuffer make_buffer(int64_t bytes, WGPUBufferUsage usage) const;
  Stage& stage_for(int64_t chunk, WGPUMapMode mode);
  void* map(const Stage& stage, WGPUMapMode mode, int64_t bytes);
  void upload_directly(const Buffer& destination, const std::byte* source, int64_t bytes);

  Context& context_;
  Owned<WGPUQueue, wgpuQueueRelease> queue_;
  OwnedBuffer uniforms_;
  Batch batch_;
  std::deque<WGPUSubmissionIndex> in_flight_;
  Stages upload_stages_, download_stages_;
};

}  // namespace strida::gpu::webgpu
