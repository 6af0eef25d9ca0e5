#include "cpu/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <atomic>

#include "core/interruption.hpp"

namespace strida::cpu {
namespace {

// The pool's threads do not survive a fork, and a child that waits for them hangs.
std::atomic<bool> forked = false;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

}  // namespace

int thread_count() { return forked ? 1 : tbb::this_task_arena::max_concurrency(); }

void run_tasks(int64_t count, void (*task)(const void*, int64_t), const void* context) {
  const std::function<bool()>* should_stop = interrupt_question();
  const auto run_task = [&](int64_t index) {
    const bool may_stop = should_stop != nullptr && *should_stop;
    const InterruptScope inherited(may_stop ? std::cref(*should_stop) : std::function<bool()>());
    check_interrupt();
    task(context, index);
  };
  if (thread_count() == 1) {
    for (int64_t index = 0; index < count; ++index) run_task(index);
    return;
  }
  // Isolated, so that a waiting thread never takes up a task that needs the nodes it has claimed.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(int64_t{0}, count, run_task); });
}

}  // namespace strida::cpu
