// NVRTC compiles each kind of generated CUDA kernel. No GPU is needed, and nothing runs.

#include <cstring>
#include <deque>
#include <random>

#include "core/settings.hpp"
#include "gpu/cuda/compiler.hpp"
#include "gpu/kernels/elementwise.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu_support.hpp"

#ifdef STRIDA_HAS_CUDA
namespace strida::gpu::testing {
namespace {

/// An H100 whose memory holds nothing and whose kernels are only compiled.
class CompilingRuntime final : public Runtime, private Allocator {
 public:
  CompilingRuntime() : Allocator(0, INT64_MAX / 4) {}

  std::string name() const override { return "NVRTC"; }
  const Abilities& abilities() const override { return abilities_; }
  Allocator& allocator() override { return *this; }
  void upload(Buffer&, const void*, int64_t) override {}
  void download(const Buffer&, int64_t, void* destination, int64_t bytes) override {
    std::memset(destination, 0, bytes);
  }
  void fill_with_zeros(Buffer&) override {}
  void synchronize() override {}

  std::shared_ptr<CompiledKernel> compile(const Kernel& kernel) override {
    EXPECT_TRUE(cuda::compile_image(kernel, 90).starts_with("\177ELF")) << kernel.name;
    return std::make_shared<CompiledKernel>();
  }
  void launch(const std::shared_ptr<CompiledKernel>&, int64_t, std::span<const Binding>,
              std::span<const uint32_t>) override {
    ++launches;
  }

  int launches = 0;

 private:
  void* acquire(int64_t) override { return this; }
  void release(void*, int64_t) override {}

  Abilities abilities_ = cuda::abilities_of_device(132);
};

class Nvrtc : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_GT(runtime.launches, 0); }

  /// Lasts for the test.
  Buffer* buffer(DType dtype, int64_t count) {
    return buffers.emplace_back(runtime.allocator().allocate(count * itemsize(dtype))).get();
  }

  void compile(const char* name, DType dtype, const std::function<void(Memory, Memory)>& body) {
    Launch launch(runtime, name);
    const Memory input = launch.input(*buffer(dtype, 1), dtype);
    const Memory output = launch.output(*buffer(dtype, 1), dtype);
    launch.run(1, 64, [&] { body(input, output); });
  }

  CompilingRuntime runtime;
  std::vector<BufferRef> buffers;
};

TEST_F(Nvrtc, CompilesEveryAccessAndShuffle) {
  for (const DType dtype : all_dtypes) {
    compile("accesses", dtype, [](Memory input, Memory output) {
      for (const int count : {1, 2, 4, 16}) {
        output.store_vector(global_index() * count,
                            input.load_vector(global_index() * count, count));
      }
      const Value lane = ballot(thread_index() > 1) + constant_table({1, 2, 3}).load(group_index());
      subgroup_barrier();
      output.store(convert(lane, Type::u64), shuffle(opaque(input.load(0)), lane));
    });
  }
}

TEST_F(Nvrtc, CompilesEveryAtomic) {
  using enum Atomic;
  for (const DType dtype : {int32, uint32, int64, uint64, float32, float64}) {
    compile("atomics", dtype, [&](Memory input, Memory output) {
      for (const Memory& memory : {output, group_array(dtype, 64)}) {
        memory.store_vector(0, memory.load_vector(4, 4));
        Value value = memory.atomic(add, thread_index(), input.load(0));
        if (is_floating(dtype)) continue;
        for (const Atomic operation : {min, max, bit_and, bit_or, exchange}) {
          value = memory.atomic(operation, thread_index(), value);
        }
        memory.store(0, memory.compare_exchange(1, memory.load(2), value));
      }
    });
  }
}

TEST_F(Nvrtc, CompilesEveryOperation) {
  for (const DType dtype : all_dtypes) {
    compile("operations", dtype, [&](Memory input, Memory output) {
      const Value x = input.load(thread_index());
      const Value y = input.load(group_index());
      int place = 0;
      const auto keep = [&](Value result, DType of) {
        output.store(place++, apply(Op::cast, of, dtype, {result}));
      };
      for (size_t index = 0; index < static_cast<size_t>(Op::where); ++index) {
        const OpInfo& row = op_table[index];
        if (!computes_in(row.domain, dtype)) continue;
        const DType result = row.result == OpInfo::Result::boolean ? bool_ : dtype;
        keep(
            apply(static_cast<Op>(index), dtype, result, row.arity == 1 ? Values{x} : Values{x, y}),
            result);
      }
      keep(apply(Op::where, dtype, dtype, {thread_index() > 3, x, y}), dtype);
      for (const DType other : all_dtypes) keep(apply(Op::cast, dtype, other, {x}), other);
    });
  }
}

TEST_F(Nvrtc, CompilesMatmul) {
  for (const DType dtype : {float32, float64}) {
    for (const auto& [m, k, n] :
         {std::array<int64_t, 3>{2000, 50, 2000}, {40, 9000, 20}, {500, 500, 1}}) {
      matmul(runtime, {.left = {buffer(dtype, m * k), dtype, dense_layout({1, m, k})},
                       .right = {buffer(dtype, k * n), dtype, dense_layout({1, k, n})},
                       .output = buffer(dtype, m * n)});
    }
  }
}

}  // namespace
}  // namespace strida::gpu::testing
#endif
