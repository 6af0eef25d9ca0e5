#include "gpu/webgpu/queue.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "core/layout.hpp"

namespace strida::gpu::webgpu {
namespace {

/// The device idles for tens of microseconds between submits, so only a wait or a full batch makes
/// one.
constexpr int batch_commands = 32;
/// Bounds how far the host runs ahead, and so the memory that finished work still holds.
constexpr size_t most_in_flight = 32;

constexpr std::chrono::milliseconds longest_spin{5};

constexpr int64_t uniform_alignment = 256;
constexpr int64_t most_uniform_bytes = 16 << 10;

constexpr int64_t stage_bytes = 16 << 20;
constexpr int64_t direct_upload_bytes = 256 << 10;

WGPUBuffer handle_of(const Buffer& buffer) { return static_cast<WGPUBuffer>(buffer.handle()); }

int64_t whole_words(int64_t bytes) { return round_up<int64_t>(bytes, word_bytes); }

WGPUBindGroupEntry entry_for(const Binding& binding) {
  const int64_t bytes = round_up(std::max<int64_t>(binding.bytes, 1), Buffer::alignment);
  return {.buffer = handle_of(*binding.buffer),
          .offset = static_cast<uint64_t>(binding.first_byte),
          .size = static_cast<uint64_t>(bytes)};
}

}  // namespace

Queue::Queue(Context& context)
    : context_(context),
      queue_(wgpuDeviceGetQueue(context.device())),
      uniforms_(make_buffer(batch_commands * most_uniform_bytes,
                            WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

void Queue::dispatch(const Pipeline& pipeline, int64_t groups, std::span<const Binding> bindings,
                     std::span<const uint32_t> scalar_words) {
  std::vector<WGPUBindGroupEntry> entries;
  entries.reserve(bindings.size() + 1);
  for (const Binding& binding : bindings) entries.push_back(entry_for(binding));
  if (!pipeline.pushes_scalars) entries.push_back(place_uniforms(scalar_words));
  for (uint32_t place = 0; place < entries.size(); ++place) entries[place].binding = place;
  const WGPUBindGroupDescriptor descriptor{
      .layout = pipeline.bindings.get(), .entryCount = entries.size(), .entries = entries.data()};
  const Owned<WGPUBindGroup, wgpuBindGroupRelease> group(
      wgpuDeviceCreateBindGroup(context_.device(), &descriptor));
  context_.check("binding buffers");

  wgpuComputePassEncoderSetPipeline(pass(), pipeline.handle.get());
  wgpuComputePassEncoderSetBindGroup(pass(), 0, group.get(), 0, nullptr);
  if (pipeline.pushes_scalars) {
    wgpuComputePassEncoderSetPushConstants(pass(), 0, scalar_words.size_bytes(),
                                           scalar_words.data());
  }
  const int64_t rows = ceil_div(groups, context_.max_groups_per_axis);
  wgpuComputePassEncoderDispatchWorkgroups(pass(), ceil_div(groups, rows), rows, 1);
  count_command();
}

void Queue::clear(const Buffer& buffer) {
  end_pass();
  wgpuCommandEncoderClearBuffer(encoder(), handle_of(buffer), 0,
                                round_up(buffer.bytes(), Buffer::alignment));
  count_command();
}

void Queue::upload(const Buffer& destination, const std::byte* source, int64_t bytes) {
  if (bytes <= direct_upload_bytes) return upload_directly(destination, source, bytes);
  for (int64_t done = 0; done < bytes; done += stage_bytes) {
    const int64_t size = std::min(stage_bytes, bytes - done);
    Stage& stage = stage_for(done / stage_bytes, WGPUMapMode_Write);
    copy_in_parallel(map(stage, WGPUMapMode_Write, size), source + done, size);
    wgpuBufferUnmap(stage.buffer.get());
    end_pass();
    wgpuCommandEncoderCopyBufferToBuffer(encoder(), stage.buffer.get(), 0, handle_of(destination),
                                         done, whole_words(size));
    stage.last_use = submit();
  }
}

void Queue::upload_directly(const Buffer& destination, const std::byte* source, int64_t bytes) {
  // The write would overtake the batch, which may still use the buffer's last contents.
  if (batch_.encoder) submit();
  std::vector<std::byte> padded;
  if (bytes != whole_words(bytes)) {
    padded.assign(source, source + bytes);
    padded.resize(whole_words(bytes));
    source = padded.data();
  }
  wgpuQueueWriteBuffer(queue_.get(), handle_of(destination), 0, source, whole_words(bytes));
  context_.check("uploading");
  count_command();
}

void Queue::download(const Buffer& source, int64_t offset, std::byte* destination, int64_t bytes) {
  // The device copies whole words, so the chunks start at the word that holds `offset`.
  const int64_t start = offset / word_bytes * word_bytes;
  const int64_t end = offset + bytes;
  const int64_t chunks = ceil_div(end - start, stage_bytes);
  const auto edge = [&](int64_t chunk) { return std::min(start + chunk * stage_bytes, end); };
  const auto request = [&](int64_t chunk) {
    Stage& stage = stage_for(chunk, WGPUMapMode_Read);
    end_pass();
    wgpuCommandEncoderCopyBufferToBuffer(encoder(), handle_of(source), edge(chunk),
                                         stage.buffer.get(), 0,
                                         whole_words(edge(chunk + 1) - edge(chunk)));
    stage.last_use = submit();
  };
  await_earlier_batches();
  request(0);
  for (int64_t chunk = 0; chunk < chunks; ++chunk) {
    if (chunk + 1 < chunks) request(chunk + 1);
    const Stage& stage = stage_for(chunk, WGPUMapMode_Read);
    const auto* mapped =
        static_cast<const std::byte*>(map(stage, WGPUMapMode_Read, edge(chunk + 1) - edge(chunk)));
    const int64_t first = std::max(edge(chunk), offset);
    copy_in_parallel(destination + (first - offset), mapped + (first - edge(chunk)),
                     edge(chunk + 1) - first);
    wgpuBufferUnmap(stage.buffer.get());
  }
}

void Queue::finish() {
  if (batch_.commands > 0) submit();
  await_earlier_batches();
  drain();
}

// One at a time, since a wait cannot be interrupted. The last few hide the time to wake up.
void Queue::await_earlier_batches() {
  constexpr size_t last_few = 2;
  for (; in_flight_.size() > last_few; in_flight_.pop_front()) {
    check_interrupt();
    wgpuDevicePoll(context_.device(), /*wait=*/1, &in_flight_.front());
  }
}

void Queue::drain() {
  if (in_flight_.empty()) return;
  // A poll that does not wait reports success whatever is still running, so a callback tells.
  bool is_done = false;
  const auto note = [](WGPUQueueWorkDoneStatus, void* flag, void*) {
    *static_cast<bool*>(flag) = true;
  };
  wgpuQueueOnSubmittedWorkDone(
      queue_.get(),
      {.mode = WGPUCallbackMode_AllowProcessEvents, .callback = note, .userdata1 = &is_done});
  wait_until([&] { return is_done; }, nullptr);
  in_flight_.clear();
  context_.check("waiting");
}

// A sleeping thread takes longer to wake than most kernels take to run. A software adapter needs
// the core.
void Queue::wait_until(const std::function<bool()>& is_done,
                       const WGPUSubmissionIndex* submission) {
  const auto deadline = std::chrono::steady_clock::now() + longest_spin;
  while (!is_done()) {
    const bool sleeps = context_.abilities.software || std::chrono::steady_clock::now() > deadline;
    wgpuDevicePoll(context_.device(), sleeps, sleeps ? submission : nullptr);
  }
}

WGPUCommandEncoder Queue::encoder() {
  if (!batch_.encoder)
    batch_.encoder.reset(wgpuDeviceCreateCommandEncoder(context_.device(), nullptr));
  return batch_.encoder.get();
}

WGPUComputePassEncoder Queue::pass() {
  if (!batch_.pass) batch_.pass.reset(wgpuCommandEncoderBeginComputePass(encoder(), nullptr));
  return batch_.pass.get();
}

void Queue::end_pass() {
  if (batch_.pass) wgpuComputePassEncoderEnd(batch_.pass.get());
  batch_.pass.reset();
}

// Each batch starts the buffer afresh: its words are written after the last batch, by the queue.
WGPUBindGroupEntry Queue::place_uniforms(std::span<const uint32_t> words) {
  const int64_t bytes = round_up(static_cast<int64_t>(words.size_bytes()), uniform_alignment);
  if (bytes > most_uniform_bytes) {
    fail<DeviceError>("webgpu: a kernel takes at most {} bytes of scalars, got {}",
                      most_uniform_bytes, bytes);
  }
  std::vector<uint32_t>& placed = batch_.uniform_words;
  const size_t first = placed.size();
  placed.resize(first + bytes / word_bytes);
  std::ranges::copy(words, &placed[first]);
  return {.buffer = uniforms_.get(),
          .offset = first * word_bytes,
          .size = static_cast<uint64_t>(bytes)};
}

void Queue::count_command() {
  if (++batch_.commands >= batch_commands) submit();
}

WGPUSubmissionIndex Queue::submit() {
  end_pass();
  const Owned<WGPUCommandBuffer, wgpuCommandBufferRelease> commands(
      wgpuCommandEncoderFinish(encoder(), nullptr));
  const Batch batch = std::exchange(batch_, {});
  if (!batch.uniform_words.empty()) {
    wgpuQueueWriteBuffer(queue_.get(), uniforms_.get(), 0, batch.uniform_words.data(),
                         batch.uniform_words.size() * word_bytes);
  }
  context_.check_or_abandon("submitting");
  WGPUCommandBuffer handle = commands.get();
  in_flight_.push_back(wgpuQueueSubmitForIndex(queue_.get(), 1, &handle));
  if (in_flight_.size() > most_in_flight) {
    wgpuDevicePoll(context_.device(), /*wait=*/1, &in_flight_.front());
    in_flight_.pop_front();
  }
  return in_flight_.back();
}

OwnedBuffer Queue::make_buffer(int64_t bytes, WGPUBufferUsage usage) const {
  OwnedBuffer buffer = context_.try_make_buffer(bytes, usage);
  if (!buffer) fail<MemoryError>("webgpu: cannot allocate {} bytes for transfers", bytes);
  return buffer;
}

Queue::Stage& Queue::stage_for(int64_t chunk, WGPUMapMode mode) {
  const bool reads = mode == WGPUMapMode_Read;
  Stages& stages = reads ? download_stages_ : upload_stages_;
  Stage& stage = stages[chunk % stages.size()];
  if (!stage.buffer) {
    stage.buffer =
        make_buffer(stage_bytes, reads ? WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst
                                       : WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
  }
  return stage;
}

void* Queue::map(const Stage& stage, WGPUMapMode mode, int64_t bytes) {
  std::optional<WGPUMapAsyncStatus> status;
  const auto note = [](WGPUMapAsyncStatus result, WGPUStringView, void* place, void*) {
    *static_cast<decltype(status)*>(place) = result;
  };
  wgpuBufferMapAsync(
      stage.buffer.get(), mode, 0, whole_words(bytes),
      {.mode = WGPUCallbackMode_AllowProcessEvents, .callback = note, .userdata1 = &status});
  wait_until([&] { return status.has_value(); }, stage.last_use != 0 ? &stage.last_use : nullptr);
  context_.check("mapping a buffer");
  if (status != WGPUMapAsyncStatus_Success) fail<DeviceError>("webgpu: mapping a buffer failed");
  return wgpuBufferGetMappedRange(stage.buffer.get(), 0, whole_words(bytes));
}

}  // namespace strida::gpu::webgpu
