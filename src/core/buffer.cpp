#include "core/buffer.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/layout.hpp"

namespace strida {
namespace {

/// Eight sizes to each power of two: nearby requests share blocks, and at most an eighth is unused.
int64_t size_class_of(int64_t bytes) {
  const auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)) / 8);
  return round_up(std::max<int64_t>(bytes, 1), std::max(step, Buffer::alignment));
}

}  // namespace

Buffer::~Buffer() {
  if (owner_ != nullptr) owner_->recycle(handle_, capacity_);
}

BufferRef Allocator::allocate(int64_t bytes) {
  const int64_t largest = block_limit_ / Buffer::alignment * Buffer::alignment;
  if (bytes > largest) {
    fail<MemoryError>("cannot allocate {} bytes: the device's limit is {}", bytes, largest);
  }
  const int64_t capacity = std::min(size_class_of(bytes), largest);
  void* handle = nullptr;
  {
    const std::lock_guard lock(mutex_);
    std::vector<void*>& blocks = cache_[capacity].blocks;
    if (!blocks.empty()) {
      handle = blocks.back();
      blocks.pop_back();
      usage_.cached_bytes -= capacity;
    } else if (handle = acquire(capacity); handle == nullptr) {
      shrink_cache_to(0);
      handle = acquire(capacity);
    }
    if (handle == nullptr) {
      fail<MemoryError>("cannot allocate {} bytes: {} are in use", bytes, usage_.live_bytes);
    }
    usage_.live_bytes += capacity;
    usage_.peak_bytes = std::max(usage_.peak_bytes, usage_.live_bytes);
  }
  return std::make_shared<Buffer>(*this, handle, bytes, capacity);
}

Allocator::Usage Allocator::usage() {
  const std::lock_guard lock(mutex_);
  const Usage current = usage_;
  usage_.peak_bytes = usage_.live_bytes;
  return current;
}

void Allocator::recycle(void* handle, int64_t capacity) {
  const std::lock_guard lock(mutex_);
  SizeClass& size_class = cache_[capacity];
  size_class.blocks.push_back(handle);
  size_class.last_use = ++clock_;
  usage_.live_bytes -= capacity;
  usage_.cached_bytes += capacity;
  shrink_cache_to(cache_limit_);
}

void Allocator::shrink_cache_to(int64_t bytes) {
  while (usage_.cached_bytes > bytes) {
    auto& [capacity, stalest] = *std::ranges::min_element(cache_, {}, [](const auto& entry) {
      return entry.second.blocks.empty() ? UINT64_MAX : entry.second.last_use;
    });
    release(stalest.blocks.back(), capacity);
    stalest.blocks.pop_back();
    usage_.cached_bytes -= capacity;
  }
}

}  // namespace strida
