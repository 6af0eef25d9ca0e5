#pragma once

#include <cstdint>

// What both runtimes need from the process around them.

namespace strida::gpu {

/// Remembers the process that made it. A GPU driver's threads and handles do not survive a fork.
class ForkGuard {
 public:
  ForkGuard();

  bool in_child() const;
  /// Throws DeviceError in a forked child.
  void check(const char* device) const;

 private:
  int generation_;
};

/// `memcpy` on all cores, since one cannot keep a GPU's bus busy.
void copy_in_parallel(void* destination, const void* source, int64_t bytes);

}  // namespace strida::gpu
