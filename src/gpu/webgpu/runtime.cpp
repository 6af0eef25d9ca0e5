#include <bit>
#include <cstdlib>
#include <mutex>
#include <set>

#include "gpu/backend.hpp"
#include "gpu/builder/recorder.hpp"
#include "gpu/launch.hpp"
#include "gpu/webgpu/queue.hpp"

namespace strida::gpu::webgpu {
namespace {

/// WebGPU does not tell how much memory there is. The cache is dropped when it runs out.
int64_t cache_limit(const Abilities& abilities) {
  return abilities.software ? int64_t{512} << 20 : int64_t{8} << 30;
}

class WebGpuRuntime final : public Runtime, private Allocator {
 public:
  explicit WebGpuRuntime(std::unique_ptr<Context> context)
      : Allocator(cache_limit(context->abilities), context->abilities.max_buffer_bytes),
        context_(std::move(context)),
        queue_(*context_) {
    Abilities& abilities = context_->abilities;
    if (abilities.subgroups && abilities.software) abilities.subgroup_size = probe_subgroup_size();
    abilities.group_memory_bytes -= subgroup_emulation_bytes(abilities);
    const std::lock_guard lock(open_runtimes().mutex);
    open_runtimes().members.insert(this);
  }

  ~WebGpuRuntime() override {
    const std::lock_guard lock(open_runtimes().mutex);
    open_runtimes().members.erase(this);
  }

  std::string name() const override { return context_->name; }
  const Abilities& abilities() const override { return context_->abilities; }
  Allocator& allocator() override { return *this; }

  void upload(Buffer& destination, const void* source, int64_t bytes) override {
    const auto lock = enter();
    if (bytes > 0) queue_.upload(destination, static_cast<const std::byte*>(source), bytes);
  }

  void download(const Buffer& source, int64_t offset, void* destination, int64_t bytes) override {
    const auto lock = enter();
    if (bytes > 0) queue_.download(source, offset, static_cast<std::byte*>(destination), bytes);
  }

  void fill_with_zeros(Buffer& buffer) override {
    const auto lock = enter();
    queue_.clear(buffer);
  }

  void synchronize() override {
    const auto lock = enter();
    queue_.finish();
  }

  std::shared_ptr<CompiledKernel> compile(const Kernel& kernel) override {
    return std::make_shared<Pipeline>(*context_, kernel);
  }

  void launch(const std::shared_ptr<CompiledKernel>& kernel, int64_t groups,
              std::span<const Binding> bindings, std::span<const uint32_t> scalar_words) override {
    const auto lock = enter();
    queue_.dispatch(static_cast<const Pipeline&>(*kernel), groups, bindings, scalar_words);
  }

 private:
  struct OpenRuntimes {
    std::mutex mutex;
    std::set<WebGpuRuntime*> members;
  };

  static OpenRuntimes& open_runtimes() {
    static OpenRuntimes& all = *new OpenRuntimes;
    [[maybe_unused]] static const int registered = std::atexit(drain_all);
    return all;
  }

  /// A driver crashes if its statics are destroyed under its running threads.
  static void drain_all() {
    if (in_forked_child()) return;
    const std::lock_guard lock(open_runtimes().mutex);
    for (WebGpuRuntime* runtime : open_runtimes().members) {
      try {
        const auto queue_lock = runtime->enter();
        runtime->queue_.drain();
      } catch (const DeviceError&) {
        continue;  // a lost device runs nothing
      }
    }
  }

  /// Checks first: in a forked child the lock may be held for ever.
  std::unique_lock<std::mutex> enter() {
    context_->check("using the device");
    return std::unique_lock(queue_mutex_);
  }

  void* acquire(int64_t bytes) override {
    constexpr WGPUBufferUsage usage =
        WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    if (OwnedBuffer buffer = context_->try_make_buffer(bytes, usage)) return buffer.release();
    synchronize();  // released buffers are freed once the work that uses them is done
    return context_->try_make_buffer(bytes, usage).release();
  }

  void release(void* handle, int64_t /*bytes*/) override {
    const OwnedBuffer released(static_cast<WGPUBuffer>(handle));
  }

  /// A software adapter's subgroup is as wide as the CPU's vectors.
  int probe_subgroup_size() {
    const BufferRef result = Runtime::allocate(word_bytes);
    Launch probe(*this, "probe_subgroup_size");
    const Memory lanes = probe.output(*result, uint32);
    probe.run(1, word_bits, [&] {
      const Value present = ballot(thread_index() < word_bits);
      if_(thread_index() == 0, [&] { lanes.store(0, present); });
    });
    uint32_t present = 0;
    download(*result, 0, &present, word_bytes);
    return std::popcount(present);
  }

  std::unique_ptr<Context> context_;
  std::mutex queue_mutex_;
  Queue queue_;
};

}  // namespace
}  // namespace strida::gpu::webgpu

namespace strida::gpu {

std::unique_ptr<Runtime> open_webgpu(int index) {
  return std::make_unique<webgpu::WebGpuRuntime>(std::make_unique<webgpu::Context>(index));
}

}  // namespace strida::gpu
