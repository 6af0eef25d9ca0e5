#include "gpu/host.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "core/layout.hpp"
#include "cpu/parallel.hpp"

namespace strida::gpu {
namespace {

std::atomic<int> forks = 0;

int watch_for_forks() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

}  // namespace

ForkGuard::ForkGuard() : generation_(watch_for_forks()) {}

bool ForkGuard::in_child() const { return generation_ != forks; }

void ForkGuard::check(const char* device) const {
  if (in_child()) {
    fail<DeviceError>("{}: the device cannot be used after a fork; start workers with 'spawn'",
                      device);
  }
}

void copy_in_parallel(void* destination, const void* source, int64_t bytes) {
  constexpr int64_t grain = 512 << 10;
  const InterruptScope uninterruptible;  // the caller may have a buffer mapped
  cpu::parallel_for(ceil_div(bytes, grain), [&](int64_t task) {
    const int64_t first = task * grain;
    std::memcpy(static_cast<std::byte*>(destination) + first,
                static_cast<const std::byte*>(source) + first, std::min(grain, bytes - first));
  });
}

}  // namespace strida::gpu
