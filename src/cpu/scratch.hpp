#pragma once

#include <memory>
#include <span>

#include "cpu/kernels.hpp"

namespace strida::cpu {

/// Uninitialised working memory. Large blocks come from the caching allocator, which spares their
/// page faults; small ones from the heap, which spares threads that allocator's lock.
template <class T>
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(int64_t size) : size_(size) {
    const int64_t bytes = size * int64_t{sizeof(T)};
    if (bytes > largest_heap_bytes) {
      cached_ = allocate(bytes);
      data_ = cached_->data<T>();
    } else if (size > 0) {
      heap_ = std::make_unique_for_overwrite<T[]>(size);
      data_ = heap_.get();
    }
  }

  int64_t size() const { return size_; }
  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](int64_t index) const { return data_[index]; }

  /// Forgets the elements from `size` on.
  void truncate(int64_t size) { size_ = size; }

 private:
  static constexpr int64_t largest_heap_bytes = 8 << 10;

  BufferRef cached_;
  std::unique_ptr<T[]> heap_;
  T* data_ = nullptr;
  int64_t size_ = 0;
};

}  // namespace strida::cpu
