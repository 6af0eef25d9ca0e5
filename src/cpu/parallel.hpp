#pragma once

#include <cstdint>

namespace strida::cpu {

/// The threads that `parallel_for` uses: 1 in a forked child.
int thread_count();

void run_tasks(int64_t count, void (*task)(const void* context, int64_t index),
               const void* context);

/// Calls `task(index)` for each index in [0, count) on the pool, and waits. One task runs inline.
/// All of strida's threading goes through here.
template <class Task>
void parallel_for(int64_t count, const Task& task) {
  if (count == 1) {
    task(int64_t{0});
    return;
  }
  run_tasks(
      count,
      [](const void* context, int64_t index) { (*static_cast<const Task*>(context))(index); },
      &task);
}

}  // namespace strida::cpu
