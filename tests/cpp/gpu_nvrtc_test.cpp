// NVRTC compiles each kind of generated CUDA kernel. No GPU is needed, and nothing runs.

#include <array>
#include <cstring>

#include "core/settings.hpp"
#include "gpu/cuda/compiler.hpp"
#include "gpu/kernels/elementwise.hpp"
#include "gpu_support.hpp"
#include "plan/devices.hpp"
#include "strida/strida.hpp"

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

  /// Strategies are chosen from a count, or from a range of keys: the lowest, the highest and the
  /// bits that vary. Anything else that is read is a flag, and is clear.
  void download(const Buffer&, int64_t, void* destination, int64_t bytes) override {
    std::memset(destination, 0, bytes);
    const auto answer = [&](const auto& fields) {
      if (bytes == sizeof fields) std::memcpy(destination, &fields, sizeof fields);
    };
    answer(uint32_t{40});
    answer(std::array<uint32_t, 3>{0, static_cast<uint32_t>(highest_key), 1});
    answer(std::array<uint64_t, 3>{0, highest_key, 1});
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
  uint64_t highest_key = 0;

 private:
  void* acquire(int64_t) override { return this; }
  void release(void*, int64_t) override {}

  Abilities abilities_ = cuda::abilities_of_device(132);
};

constexpr Device stand_in(Device::Kind::cuda, UINT8_MAX);

CompilingRuntime& install_stand_in() {
  auto owned = std::make_unique<CompilingRuntime>();
  CompilingRuntime& runtime = *owned;
  install_backend(stand_in, make_backend(std::move(owned)));
  return runtime;
}

CompilingRuntime& runtime() {
  static CompilingRuntime& only = install_stand_in();
  return only;
}

Array data(const Shape& shape, DType dtype) {
  Array array = ones(shape, {.dtype = dtype, .device = stand_in});
  eval(array);
  return array;
}

template <class... Arrays>
void compile(const Arrays&... results) {
  const int earlier = runtime().launches;
  eval(results...);
  EXPECT_GT(runtime().launches, earlier);
}

void compile_body(const char* name, DType dtype, const std::function<void(Memory, Memory)>& body) {
  const BufferRef buffers[] = {runtime().allocator().allocate(0),
                               runtime().allocator().allocate(0)};
  Launch launch(runtime(), name);
  const Memory input = launch.input(*buffers[0], dtype);
  const Memory output = launch.output(*buffers[1], dtype);
  launch.run(1, 64, [&] { body(input, output); });
}

class Nvrtc : public ::testing::Test {
 protected:
  void SetUp() override { runtime().launches = 0; }
  void TearDown() override { EXPECT_GT(runtime().launches, 0); }
};

class NvrtcByStrategy : public Nvrtc, public ::testing::WithParamInterface<Strategy> {
 protected:
  void SetUp() override {
    Nvrtc::SetUp();
    force_strategy(GetParam());
    runtime().highest_key = GetParam() == Strategy::dense ? 1000 : UINT64_MAX;
  }
  void TearDown() override {
    force_strategy(Strategy::automatic);
    Nvrtc::TearDown();
  }
};

TEST_F(Nvrtc, CompilesEveryAccessAndShuffle) {
  for (const DType dtype : native_dtypes) {
    compile_body("accesses", dtype, [](Memory input, Memory output) {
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
    compile_body("atomics", dtype, [&](Memory input, Memory output) {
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
  for (const DType dtype : native_dtypes) {
    compile_body("operations", dtype, [&](Memory input, Memory output) {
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
        Values operands(row.arity, y);
        operands.front() = x;
        keep(apply(static_cast<Op>(index), dtype, result, operands), result);
      }
      keep(apply(Op::where, dtype, dtype, {thread_index() > 3, x, y}), dtype);
      for (const DType other : native_dtypes) keep(apply(Op::cast, dtype, other, {x}), other);
      for (const DType narrow : all_dtypes) {
        if (is_floating(dtype) && is_narrow_float(narrow))
          keep(apply(Op::cast, dtype, narrow, {x}), narrow);
      }
    });
  }
}

TEST_F(Nvrtc, CompilesMatmul) {
  compile(matmul(data({2000, 50}, float32), data({50, 2000}, float32)));
  compile(matmul(data({40, 9000}, float64), data({9000, 20}, float64)));
  compile(matmul(data({500, 500}, float32), data({500}, float32)));
}

TEST_F(Nvrtc, CompilesMapsCopiesAndGathers) {
  for (const DType dtype : {bool_, int16, float32, int64}) {
    const Array x = data({1000, 1001}, dtype);
    compile(x * x + x);
    compile(x * data({1000, 1}, dtype));
    compile(ascontiguousarray(matrix_transpose(x)));
    compile(ascontiguousarray(matrix_transpose(data({1024, 2048}, dtype))));
    compile(ascontiguousarray(flip(x)));
    compile(take(x, data({70}, int64), {.axis = 1}));
  }
  compile(arange(1000, {.device = stand_in}));
  compile(data({5, 1 << 30}, uint8) + 1);
}

TEST_F(Nvrtc, CompilesCompactionsFillsAndSearches) {
  const Array mask = data({100'000}, bool_);
  compile(flatnonzero(mask));
  for (const DType dtype : {uint8, int16, float32, int64, float64}) {
    const Array x = data(mask.shape(), dtype);
    compile(scatter(x, data({70}, int64), 1));
    compile(Array(x[mask]), searchsorted(x, x), searchsorted(x, x, {.side = Side::right}));
  }
}

TEST_F(Nvrtc, CompilesReductions) {
  for (const DType dtype : {uint8, float32, float64}) {
    for (const Shape& shape : {Shape{100'000, 5}, {3000, 300}, {3, 1 << 22}}) {
      const Array x = data(shape, dtype);
      compile(sum(x, {.axis = 1}), strida::max(x, {.axis = 1}));
      compile(argmin(x, {.axis = 0}));
      compile(x - mean(x, {.axis = 1, .keepdims = true}));
    }
    compile(var(data({3000, 300}, dtype)));
  }
}

TEST_F(Nvrtc, CompilesScans) {
  for (const DType dtype : {float32, int64}) {
    for (const Shape& shape : {Shape{100'000, 5}, {3000, 300}, {3, 1 << 22}}) {
      compile(cumulative_sum(data(shape, dtype), {.axis = 1}));
      compile(cumulative_prod(data(shape, dtype), {.axis = 0}));
    }
  }
}

TEST_F(Nvrtc, CompilesSortsAndModesOfShortRows) {
  for (const DType dtype : {int8, float32, int64}) {
    for (const int64_t length : {20, 300, 2000}) {
      const Array x = data({5000, length}, dtype);
      compile(length == 300 ? argsort(x) : sort(x));
      compile(mode(x, {.axis = 1}).values);
    }
  }
}

TEST_P(NvrtcByStrategy, CompilesSortModeAndUnique) {
  for (const DType dtype : {uint8, float32, int64}) {
    const Array x = data({1 << 24}, dtype);
    compile(sort(x), argsort(x, {.descending = true}));
    compile(mode(x).values);
    const UniqueAllResult all = unique_all(x);
    eval(all.values, all.indices, all.inverse_indices, all.counts,
         unique_inverse(x).inverse_indices);
  }
}

TEST_P(NvrtcByStrategy, CompilesScatter) {
  using enum ScatterReduce;
  const Array indices = data({1 << 24}, int64);
  for (const int64_t extent : {200, 1 << 25}) {
    const auto scatter_of = [&](DType dtype, std::optional<ScatterReduce> reduce) {
      return scatter(data({extent}, dtype), indices, data(indices.shape(), dtype),
                     {.reduce = reduce});
    };
    compile(scatter_of(uint8, {}), scatter_of(float32, sum), scatter_of(float64, sum),
            scatter_of(int64, sum), scatter_of(float32, max), scatter_of(int64, min),
            scatter_of(float32, prod));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, NvrtcByStrategy,
                         ::testing::Values(Strategy::automatic, Strategy::dense, Strategy::hash,
                                           Strategy::direct, Strategy::partition, Strategy::sort));

}  // namespace
}  // namespace strida::gpu::testing
#endif
