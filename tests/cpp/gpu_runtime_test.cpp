// Transfers, ordering and failures, on each runtime.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <thread>

#include "gpu_support.hpp"

namespace strida::gpu::testing {
namespace {

class Queueing : public OnEachRuntime {
 protected:
  static void add_to(Runtime& device, const Buffer& total, const Buffer& term, int64_t factor) {
    Launch launch(device, "add_to");
    const Memory sum = launch.output(total, uint32);
    const Memory addend = launch.input(term, uint32);
    const Value times = launch.u32(factor);
    launch.run(1, 1, [&] { sum.store(0, sum.load(0) + addend.load(0) * times); });
  }
};
STRIDA_TEST_ON_EACH_RUNTIME(Queueing);

TEST_P(Queueing, AnyBytesGoUpAndComeBackFromAnyOffset) {
  std::mt19937 random(3);
  for (const size_t size : {1, 7, 300'001, (33 << 20) + 3}) {
    std::vector<uint8_t> bytes(size);
    for (size_t place = 0; place < size; place += 1 + place / 4096) bytes[place] = random();
    const BufferRef buffer = put(bytes);
    for (const size_t offset : {size_t{0}, size / 2, size - 1}) {
      std::vector<uint8_t> got(size - offset);
      runtime().download(*buffer, offset, got.data(), got.size());
      EXPECT_TRUE(std::equal(got.begin(), got.end(), bytes.begin() + offset))
          << size << ' ' << offset;
    }
  }
}

TEST_P(Queueing, AnUploadWaitsForEarlierUsesOfItsBlock) {
  const BufferRef total = put<uint32_t>({0});
  for (uint32_t term = 1; term <= 100; ++term) add_to(runtime(), *total, *put<uint32_t>({term}), 1);
  EXPECT_EQ(get<uint32_t>(total).front(), 5050U);
}

TEST_P(Queueing, ThreadsLaunchTogetherAcrossManyBatches) {
  const BufferRef total = put<uint32_t>({0});
  const BufferRef one = put<uint32_t>({1});
  Runtime& device = runtime();
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int factor = 1; factor <= 500; ++factor) add_to(device, *total, *one, factor);
    });
  }
  threads.clear();
  EXPECT_EQ(get<uint32_t>(total).front(), 4U * 500 * 501 / 2);
}

TEST_P(Queueing, RefusalsLeaveEarlierWorkIntact) {
  const BufferRef total = put<uint32_t>({1});
  add_to(runtime(), *total, *put<uint32_t>({2}), 1);
  EXPECT_THROW(add_to(runtime(), *total, *total, 1), Error);
  EXPECT_THROW(runtime().allocate(int64_t{1} << 44), MemoryError);
  EXPECT_EQ(get<uint32_t>(total).front(), 3U);
}

TEST_P(Queueing, AForkedChildGetsAnError) {
  const BufferRef buffer = put<uint32_t>({1});
  const pid_t child = fork();
  if (child == 0) {
    try {
      get<uint32_t>(buffer);
    } catch (const DeviceError&) {
      _exit(0);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(get<uint32_t>(buffer).front(), 1U);
}

TEST(Devices, OpeningAMissingOneThrows) {
  EXPECT_THROW(open_webgpu(webgpu_adapter_count()), DeviceError);
  EXPECT_THROW(open_cuda(cuda_device_count()), DeviceError);
}

}  // namespace
}  // namespace strida::gpu::testing
