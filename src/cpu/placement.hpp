#pragma once

#include <utility>
#include <vector>

#include "cpu/chunks.hpp"

namespace strida::cpu {

/// Where elements go when chunks of them are dealt into parts at the same time. Parts lie one
/// after another, and the elements of each keep their order.
class Placement {
 public:
  Placement() = default;

  /// `count(chunk, sizes)` adds one to `sizes[part]` for each element of that chunk.
  template <class Count>
  Placement(int64_t chunks, int64_t parts, const Count& count) : starts_(chunks), parts_(parts) {
    parallel_for(chunks, [&](int64_t chunk) {
      starts_[chunk].resize(parts);
      count(chunk, starts_[chunk].data());
    });
    for (int64_t part = 0; part < parts; ++part) {
      for (std::vector<int64_t>& starts : starts_) {
        starts[part] = std::exchange(size_, size_ + starts[part]);
      }
    }
  }

  int64_t size() const { return size_; }
  int64_t part_count() const { return parts_; }
  Interval part(int64_t index) const {
    const int64_t end = index + 1 < parts_ ? starts_[0][index + 1] : size_;
    return {starts_[0][index], end - starts_[0][index]};
  }

  /// Calls `deal(chunk, next)` for each chunk. An element of `part` goes to `next[part]++`.
  template <class Deal>
  void deal_chunks(const Deal& deal) const {
    parallel_for(std::ssize(starts_), [&](int64_t chunk) {
      std::vector<int64_t> next = starts_[chunk];
      deal(chunk, next.data());
    });
  }

  /// Calls `task(index, interval)` for each part that has elements, on the pool.
  template <class Task>
  void for_each_part(const Task& task) const {
    parallel_for(parts_, [&](int64_t index) {
      if (part(index).size > 0) task(index, part(index));
    });
  }

 private:
  std::vector<std::vector<int64_t>> starts_;  ///< By chunk, then by part.
  int64_t parts_ = 0;
  int64_t size_ = 0;
};

}  // namespace strida::cpu
