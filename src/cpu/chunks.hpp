#pragma once

#include <algorithm>

#include "core/layout.hpp"
#include "cpu/parallel.hpp"

namespace strida::cpu {

/// The positions [first, first + size).
struct Interval {
  int64_t first, size;

  int64_t end() const { return first + size; }
  bool contains(int64_t position) const {
    return static_cast<uint64_t>(position - first) < static_cast<uint64_t>(size);
  }
};

/// The positions [0, total), cut into consecutive intervals of which none is empty.
class Chunks {
 public:
  static Chunks of_size(int64_t total, int64_t size) { return {total, std::max<int64_t>(size, 1)}; }
  static Chunks at_most(int64_t total, int64_t count) { return {total, ceil_div(total, count)}; }

  int64_t count() const { return ceil_div(total_, size_); }
  Interval operator[](int64_t index) const {
    return {index * size_, std::min(size_, total_ - index * size_)};
  }

  /// Calls `task(interval)` for each, on the pool.
  template <class Task>
  void in_parallel(const Task& task) const {
    parallel_for(count(), [&](int64_t index) { task((*this)[index]); });
  }

 private:
  Chunks(int64_t total, int64_t size) : total_(total), size_(size) {}

  int64_t total_, size_;
};

/// Fewer elements than this do not repay waking a thread.
inline constexpr int64_t elements_per_worker = 16 << 10;

/// The threads that one job of `elements` should use, when `jobs` like it run side by side.
inline int64_t workers_for(int64_t elements, int64_t jobs = 1) {
  if (elements < 2 * elements_per_worker) return 1;
  // With this many jobs to a thread, an uneven share leaves little of the pool idle.
  constexpr int64_t ample_jobs_per_thread = 4;
  const int64_t threads = thread_count();
  if (jobs % threads == 0 || jobs >= ample_jobs_per_thread * threads) return 1;
  return std::min(elements / elements_per_worker, std::max<int64_t>(ceil_div(threads, jobs), 2));
}

}  // namespace strida::cpu
