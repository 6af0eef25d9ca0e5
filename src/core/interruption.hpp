#pragma once

#include <mutex>
#include <optional>

#include "strida/interruption.hpp"

namespace strida {

/// The question of this thread's innermost `InterruptScope`, or null if there is none.
const std::function<bool()>* interrupt_question();

bool interrupt_requested();
/// Throws Interrupted if the answer is yes. Call it only where an exception leaves all in order.
void check_interrupt();

/// Stands between an interpreter and work that may take long: it lets the interpreter's other
/// threads run, and turns its signals into interruptions. It may start interrupted work again.
using Supervisor = void (*)(const std::function<void()>& work);
void set_supervisor(Supervisor supervisor);

void run_supervised(const std::function<void()>& work);

/// Runs `work`, which must be safe to repeat, under the supervisor. That may wait for the
/// interpreter, so a caller that is not itself supervised holds no lock but a `SupervisedMutex`.
template <class Work>
void supervised(const Work& work) {
  run_supervised(std::cref(work));
}

/// The same for work that has a result.
template <class Work>
auto supervised_result(const Work& work) {
  std::optional<decltype(work())> result;
  supervised([&] { result.emplace(work()); });
  return *std::move(result);
}

/// Waits for the lock under the supervisor, since its holder may be waiting for the interpreter.
class SupervisedMutex {
 public:
  void lock() {
    if (!mutex_.try_lock()) supervised([&] { mutex_.lock(); });
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::recursive_mutex mutex_;  // a signal's handler may run on the thread that holds it
};

}  // namespace strida
