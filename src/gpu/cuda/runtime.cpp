#include "core/error.hpp"
#include "gpu/backend.hpp"

#ifdef STRIDA_HAS_CUDA
#include <algorithm>
#include <array>
#include <mutex>

#include "core/layout.hpp"
#include "gpu/cuda/blas.hpp"
#include "gpu/cuda/compiler.hpp"
#include "gpu/cuda/printer.hpp"
#include "gpu/cuda/streams.hpp"
#include "gpu/cuda/transfers.hpp"

namespace strida::gpu::cuda {
namespace {

CUdeviceptr address_of(const Buffer& buffer) {
  return reinterpret_cast<CUdeviceptr>(buffer.handle());
}

/// Frees something that launched work may still use. It cannot fail: after a fork, a device fault
/// or the driver's shutdown there is nothing left to free.
template <class Free>
void free_when_idle(const Context& context, const Free& free) noexcept {
  try {
    const Current current(context);
    driver().cuStreamSynchronize(context.stream);
    free();
  } catch (const DeviceError&) {
    return;
  }
}

class Module final : public CompiledKernel {
 public:
  Module(const Context& context, const Kernel& kernel, const std::string& image)
      : group_size(kernel.group_size), context_(context) {
    const Current current(context);
    const std::string action = text("loading kernel {}", kernel.name);
    check(driver().cuModuleLoadData(&module_, image.data()), action);
    check(driver().cuModuleGetFunction(&function, module_, entry_point(kernel).c_str()), action);
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() override {
    free_when_idle(context_, [&] { driver().cuModuleUnload(module_); });
  }

  CUfunction function = nullptr;
  const int group_size;

 private:
  Context context_;
  CUmodule module_ = nullptr;
};

int64_t total_memory(const Context& context) {
  size_t bytes = 0;
  check(driver().cuDeviceTotalMem(&bytes, context.device), "describing the device");
  return static_cast<int64_t>(bytes);
}

/// cuBLAS would spend a whole tile on each matrix, where the portable kernel spends a few threads.
bool is_tiny(const MatmulCall& call) {
  constexpr int64_t longest_side = 8;
  const Shape& left = call.left.layout.shape;
  return std::max({left[1], left[2], call.right.layout.shape[2]}) <= longest_side;
}

class CudaRuntime final : public Runtime, private Allocator {
 public:
  /// Unused blocks take at most a quarter of the device, which other libraries may share.
  explicit CudaRuntime(const Context& context)
      : Allocator(total_memory(context) / 4, total_memory(context)),
        context_(context),
        abilities_(
            abilities_of_device(context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))),
        architecture_(10 * context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
        transfers_(context.stream),
        streams_(context) {}

  std::string name() const override {
    std::array<char, 256> name{};
    check(driver().cuDeviceGetName(name.data(), name.size(), context_.device),
          "describing the device");
    return name.data();
  }
  const Abilities& abilities() const override { return abilities_; }
  Allocator& allocator() override { return *this; }

  void upload(Buffer& destination, const void* source, int64_t bytes) override {
    const Current current(context_);
    if (bytes > 0)
      transfers_.upload(address_of(destination), static_cast<const std::byte*>(source), bytes);
  }

  void download(const Buffer& source, int64_t offset, void* destination, int64_t bytes) override {
    const Current current(context_);
    if (bytes > 0)
      transfers_.download(address_of(source) + offset, static_cast<std::byte*>(destination), bytes);
  }

  void fill_with_zeros(Buffer& buffer) override {
    const Current current(context_);
    const int64_t words = round_up(buffer.bytes(), Buffer::alignment) / word_bytes;
    if (words > 0)
      check(driver().cuMemsetD32Async(address_of(buffer), 0, words, context_.stream), "clearing");
  }

  void synchronize() override {
    const Current current(context_);
    wait_until([&] { return driver().cuStreamQuery(context_.stream); }, "waiting");
  }

  Streams* streams() override { return &streams_; }

  std::shared_ptr<CompiledKernel> compile(const Kernel& kernel) override {
    driver().fork_guard.check("cuda");
    return std::make_shared<Module>(context_, kernel, cached_image(kernel, architecture_));
  }

  void launch(const std::shared_ptr<CompiledKernel>& kernel, int64_t groups,
              std::span<const Binding> bindings, std::span<const uint32_t> scalar_words) override {
    std::array<CUdeviceptr, most_buffers> addresses;
    std::array<void*, most_buffers + 1> parameters;
    for (size_t place = 0; place < bindings.size(); ++place) {
      addresses[place] = address_of(*bindings[place].buffer) + bindings[place].first_byte;
      parameters[place] = &addresses[place];
    }
    parameters[bindings.size()] = const_cast<uint32_t*>(scalar_words.data());
    const auto& loaded = static_cast<const Module&>(*kernel);
    const Current current(context_);
    check(driver().cuLaunchKernel(loaded.function, groups, 1, 1, loaded.group_size, 1, 1, 0,
                                  context_.stream, parameters.data(), nullptr),
          "launching a kernel");
  }

  bool vendor_matmul(const MatmulCall& call) override {
    if (is_tiny(call)) return false;
    const Current current(context_);
    std::call_once(blas_opened_, [&] { blas_ = Blas::open(context_.stream, *this); });
    return blas_ != nullptr && blas_->matmul(call);
  }

 private:
  void* acquire(int64_t bytes) override {
    const Current current(context_);
    CUdeviceptr address = 0;
    const CUresult result = driver().cuMemAlloc(&address, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(result, "allocating");
    return reinterpret_cast<void*>(address);
  }

  void release(void* handle, int64_t /*bytes*/) override {
    free_when_idle(context_, [&] { driver().cuMemFree(reinterpret_cast<CUdeviceptr>(handle)); });
  }

  Context context_;
  Abilities abilities_;
  int architecture_;
  Transfers transfers_;
  CudaStreams streams_;
  std::once_flag blas_opened_;
  std::unique_ptr<Blas> blas_;
};

int count_devices() {
  int count = 0;
  try {
    check(driver().cuDeviceGetCount(&count), "counting devices");
  } catch (const DeviceError&) {
    return 0;  // opening a device says why
  }
  return count;
}

}  // namespace
}  // namespace strida::gpu::cuda

namespace strida::gpu {

int cuda_device_count() {
  static const int count = cuda::count_devices();
  return count;
}

std::unique_ptr<Runtime> open_cuda(int index) {
  try {
    return std::make_unique<cuda::CudaRuntime>(cuda::Context(index));
  } catch (const DeviceError& error) {
    fail<DeviceError>("device cuda:{} is not available ({})", index, error.what());
  }
}

}  // namespace strida::gpu

#else

namespace strida::gpu {

int cuda_device_count() { return 0; }

std::unique_ptr<Runtime> open_cuda(int index) {
  fail<DeviceError>("device cuda:{} is not available: strida was built without CUDA's headers",
                    index);
}

}  // namespace strida::gpu

#endif
