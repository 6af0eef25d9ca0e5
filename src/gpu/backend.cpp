#include "gpu/backend.hpp"

#include <algorithm>

#include "gpu/kernels/kernels.hpp"

namespace strida::gpu {
namespace {

Limits limits_of(const Abilities& abilities) {
  constexpr int reserved_buffers = 3;  // partial reductions in and out, and the fault slots
  return {.has_float64 = abilities.float64,
          .region_buffers = std::min(abilities.max_buffers - reserved_buffers, 30),
          .array_bytes = abilities.max_buffer_bytes,
          .kernel_bytes = abilities.max_binding_bytes,
          .kernel_elements = INT32_MAX};
}

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(std::unique_ptr<Runtime> runtime)
      : runtime_(std::move(runtime)), limits_(limits_of(runtime_->abilities())) {}

  std::string name() const override { return runtime_->name(); }
  const Limits& limits() const override { return limits_; }
  Allocator& allocator() override { return runtime_->allocator(); }

  void upload(Buffer& destination, const void* source, int64_t bytes) override {
    runtime_->upload(destination, source, bytes);
  }
  void download(const Buffer& source, int64_t offset, void* destination, int64_t bytes) override {
    runtime_->download(source, offset, destination, bytes);
  }
  void synchronize() override { runtime_->synchronize(); }
  Streams* streams() override { return runtime_->streams(); }

  // A kernel also depends on the strides, so it is chosen at each run.
  std::shared_ptr<const void> prepare(const Program& /*program*/) override { return nullptr; }
  void run(const Region& region) override { gpu::run(*runtime_, region); }
  void scan(const ScanCall& call) override { gpu::scan(*runtime_, call); }
  void sort(const SortCall& call) override { gpu::sort(*runtime_, call); }
  void mode(const ModeCall& call) override { gpu::mode(*runtime_, call); }
  Distinct unique(const UniqueCall& call) override { return gpu::unique(*runtime_, call); }
  void scatter(const ScatterCall& call) override { gpu::scatter(*runtime_, call); }
  Census census(const Rows& mask) override { return gpu::census(*runtime_, mask); }
  void compact(const CompactCall& call) override { gpu::compact(*runtime_, call); }
  void search(const SearchCall& call) override { gpu::search(*runtime_, call); }
  void matmul(const MatmulCall& call) override {
    if (!runtime_->vendor_matmul(call)) gpu::matmul(*runtime_, call);
  }

 private:
  std::unique_ptr<Runtime> runtime_;
  Limits limits_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::unique_ptr<Runtime> runtime) {
  return std::make_unique<GpuBackend>(std::move(runtime));
}

}  // namespace strida::gpu
