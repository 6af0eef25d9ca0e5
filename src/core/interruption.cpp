#include "core/interruption.hpp"

#include <atomic>
#include <utility>

#include "strida/error.hpp"

namespace strida {
namespace {

thread_local const std::function<bool()>* innermost = nullptr;
std::atomic<Supervisor> current_supervisor = nullptr;

}  // namespace

InterruptScope::InterruptScope(std::function<bool()> should_stop)
    : should_stop_(std::move(should_stop)), outer_(std::exchange(innermost, &should_stop_)) {}

InterruptScope::~InterruptScope() { innermost = outer_; }

const std::function<bool()>* interrupt_question() { return innermost; }

bool interrupt_requested() { return innermost != nullptr && *innermost && (*innermost)(); }

void check_interrupt() {
  if (interrupt_requested()) throw Interrupted("the computation was interrupted");
}

void set_supervisor(Supervisor supervisor) { current_supervisor = supervisor; }

void run_supervised(const std::function<void()>& work) {
  const Supervisor supervisor = current_supervisor.load(std::memory_order_relaxed);
  if (supervisor != nullptr && innermost == nullptr) {
    supervisor(work);
  } else {
    work();
  }
}

}  // namespace strida
