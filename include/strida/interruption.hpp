#pragma once

#include <functional>

namespace strida {

/// While a scope lasts, the work that its thread starts asks `should_stop` every few milliseconds,
/// from any of the pool's threads, and throws `Interrupted` on a yes. Every array keeps its value.
///
/// The innermost scope counts. One with no function lets the work run to its end.
class InterruptScope {
 public:
  explicit InterruptScope(std::function<bool()> should_stop = {});
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  std::function<bool()> should_stop_;
  const std::function<bool()>* outer_;
};

}  // namespace strida
