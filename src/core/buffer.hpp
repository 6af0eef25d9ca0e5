#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace strida {

class Allocator;

/// Memory on one device. It starts with arbitrary contents.
class Buffer {
 public:
  /// Every buffer starts at a multiple of this, and may be read and written up to the next one.
  static constexpr int64_t alignment = 64;

  Buffer(Allocator& owner, void* handle, int64_t bytes, int64_t capacity)
      : owner_(&owner), handle_(handle), bytes_(bytes), capacity_(capacity) {}
  /// Memory that stays someone else's, who must keep it alive.
  Buffer(const void* borrowed, int64_t bytes)
      : handle_(const_cast<void*>(borrowed)), bytes_(bytes), capacity_(bytes) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  /// A host address, a CUDA address or a WebGPU buffer.
  void* handle() const { return handle_; }
  /// On the CPU only.
  template <class T>
  T* data() const {
    return static_cast<T*>(handle_);
  }
  /// As asked for.
  int64_t bytes() const { return bytes_; }

 private:
  Allocator* owner_ = nullptr;
  void* handle_;
  int64_t bytes_;
  int64_t capacity_;
};

using BufferRef = std::shared_ptr<Buffer>;

/// Keeps freed blocks for reuse, which spares page faults on the CPU and waits on a GPU. A GPU runs
/// its work in order, so a block may be freed while launched kernels still use it.
class Allocator {
 public:
  /// `cache_limit` bounds the bytes kept unused; no block is larger than `block_limit`.
  Allocator(int64_t cache_limit, int64_t block_limit)
      : cache_limit_(cache_limit), block_limit_(block_limit) {}
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  /// Throws MemoryError if the device has no room even with the cache dropped.
  BufferRef allocate(int64_t bytes);

  struct Usage {
    int64_t live_bytes = 0, cached_bytes = 0, peak_bytes = 0;
  };
  /// The peak restarts at each call.
  Usage usage();

 protected:
  /// Null when the device is full.
  virtual void* acquire(int64_t bytes) = 0;
  virtual void release(void* handle, int64_t bytes) = 0;

 private:
  friend class Buffer;
  struct SizeClass {
    std::vector<void*> blocks;
    uint64_t last_use = 0;
  };

  void recycle(void* handle, int64_t capacity);
  void shrink_cache_to(int64_t bytes);

  const int64_t cache_limit_;
  const int64_t block_limit_;
  std::mutex mutex_;
  std::unordered_map<int64_t, SizeClass> cache_;
  uint64_t clock_ = 0;
  Usage usage_;
};

}  // namespace strida
