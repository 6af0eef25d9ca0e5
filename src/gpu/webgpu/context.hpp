#pragma once

#include <wgpu.h>

#include <atomic>
#include <memory>
#include <string>

#include "gpu/builder/abilities.hpp"
#include "gpu/host.hpp"

namespace strida::gpu::webgpu {

/// Whether this process was forked after WebGPU was loaded.
bool in_forked_child();

/// One reference to an object. wgpu holds its own for work that is recorded or running.
template <class Handle, void (*release)(Handle)>
struct Releaser {
  void operator()(Handle handle) const {
    if (!in_forked_child()) release(handle);
  }
};
template <class Handle, void (*release)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle, release>>;
using OwnedBuffer = Owned<WGPUBuffer, wgpuBufferRelease>;

inline WGPUStringView view_of(std::string_view string) { return {string.data(), string.size()}; }

/// An open adapter: what it can do, and whether it still works.
///
/// wgpu reports an error to a callback and returns an invalid object, which aborts the process if
/// it is ever submitted. So calls that can fail are followed by `check`.
class Context {
 public:
  explicit Context(int adapter_index);

  WGPUDevice device() const { return device_.get(); }

  /// Null when the device is full.
  OwnedBuffer try_make_buffer(int64_t bytes, WGPUBufferUsage usage) const;

  /// Throws DeviceError if this thread's calls have failed, or the device is unusable.
  void check(std::string_view action) const;
  /// The same, for a failure that loses recorded work: the device is unusable from then on.
  void check_or_abandon(std::string_view action);

  std::string name;
  Abilities abilities;
  int push_constant_bytes = 0;
  int64_t max_groups_per_axis = 0;

 private:
  std::atomic<bool> lost_ = false;
  Owned<WGPUDevice, wgpuDeviceRelease> device_;
};

}  // namespace strida::gpu::webgpu
