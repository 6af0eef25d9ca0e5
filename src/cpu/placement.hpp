#pragma once

#include <utility>

#include "cpu/chunks.hpp"
#include "cpu/scratch.hpp"

namespace strida::cpu {

/// Where elements go when chunks of them are dealt into parts at the same time. Parts lie one
/// after another, and the elements of each keep their order.
class Placement {
 public:
  Placement() = default;

  /// `count(chunk, sizes)` adds one to `sizes[part]` for each element of that chunk.
  template <class Count>
  Placement(int64_t chunks, int64_t parts, const Count& count)
      : chunks_(chunks), parts_(parts), stride_(parts + padding), starts_(chunks * stride_) {
    parallel_for(chunks, [&](int64_t chunk) {
      std::fill_n(starts(chunk), parts, 0);
      count(chunk, starts(chunk));
    });
    int64_t placed = 0;
    for (int64_t part = 0; part < parts; ++part) {
      for (int64_t chunk = 0; chunk < chunks; ++chunk) {
        starts(chunk)[part] = std::exchange(placed, placed + starts(chunk)[part]);
      }
    }
    starts(0)[parts] = placed;
  }

  int64_t size() const { return starts(0)[parts_]; }
  int64_t part_count() const { return parts_; }
  Interval part(int64_t index) const {
    return {starts(0)[index], starts(0)[index + 1] - starts(0)[index]};
  }

  /// Calls `deal(chunk, next)` for each chunk. An element of `part` goes to `next[part]++`.
  template <class Deal>
  void deal_chunks(const Deal& deal) const {
    parallel_for(chunks_, [&](int64_t chunk) {
      const Scratch<int64_t> next(stride_);
      std::copy_n(starts(chunk), parts_, next.data());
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
  /// Keeps threads off each other's cache lines.
  static constexpr int64_t padding = 16;

  /// Where the chunk's elements of each part begin.
  int64_t* starts(int64_t chunk) const { return &starts_[chunk * stride_]; }

  int64_t chunks_ = 0, parts_ = 0, stride_ = 0;
  Scratch<int64_t> starts_;
};

}  // namespace strida::cpu
