// Lets other threads run, and Ctrl-C through, whenever the library computes or waits.
//
// Python's own handlers need the GIL and may use strida, so they cannot run in the middle of an
// evaluation. Instead SIGINT sets a flag, the work unwinds, and then they run. If they raise
// nothing, the work starts again from its last finished kernel.

#include "core/interruption.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <ratio>

#include "module.hpp"

namespace strida::python {
namespace {

using Handler = void (*)(int);

std::atomic<Handler> python_handler = nullptr;
std::atomic<bool> signalled = false;
unsigned long main_thread = 0;

void note_signal(int number) {
  python_handler.load()(number);
  signalled = true;
}

/// Only the first handler seen is ever wrapped: any other may itself be wrapped around ours.
void wrap_python_handler() {
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  const Handler found = action.sa_handler;
  if (found == SIG_DFL || found == SIG_IGN || (action.sa_flags & SA_SIGINFO) != 0) return;
  if (python_handler == nullptr) python_handler = found;
  if (python_handler != found) return;
  action.sa_handler = note_signal;
  sigaction(SIGINT, &action, nullptr);
}

/// Each `signal.signal` displaces our handler, so once a clock tick it is put back.
bool should_stop() {
  static std::atomic<long> last_tick = 0;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  constexpr long nanoseconds_in_tick = 5'000'000;
  const long tick =
      now.tv_sec * std::nano::den / nanoseconds_in_tick + now.tv_nsec / nanoseconds_in_tick;
  if (last_tick != tick && last_tick.exchange(tick) != tick) wrap_python_handler();
  return signalled;
}

void run_signal_handlers() {
  signalled = false;
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();
}

void supervise(const std::function<void()>& work) {
  const ReleasedGil released;
  if (PyThread_get_thread_ident() != main_thread) {
    const InterruptScope deaf;  // as in Python, only the main thread hears signals
    return work();
  }
  while (true) {
    if (signalled) run_signal_handlers();
    try {
      const InterruptScope scope(should_stop);
      return work();
    } catch (const Interrupted&) {
      continue;
    }
  }
}

}  // namespace

ReleasedGil::ReleasedGil()
    : state_(PyThreadState_GetDict() != nullptr ? PyEval_SaveThread() : nullptr) {}

ReleasedGil::~ReleasedGil() {
  if (state_ == nullptr) return;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // At exit Python ends a daemon thread by unwinding it, which would abort the process here.
    while (true) pause();
  }
}

void supervise_computations() {
  const nb::object thread = nb::module_::import_("threading").attr("main_thread")();
  main_thread = nb::cast<unsigned long>(thread.attr("ident"));
  wrap_python_handler();
  set_supervisor(supervise);
}

}  // namespace strida::python
