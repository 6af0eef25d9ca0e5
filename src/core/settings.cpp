#include "core/settings.hpp"

#include <atomic>
#include <cstdlib>

#include "strida/device.hpp"

namespace strida {
namespace {

std::atomic<bool> repeat_rounding = false;
std::atomic<Strategy> forced = Strategy::automatic;

}  // namespace

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool deterministic() { return repeat_rounding; }
void set_deterministic(bool enabled) { repeat_rounding = enabled; }

void force_strategy(Strategy strategy) { forced = strategy; }

bool choose(Strategy strategy, bool pays_off) {
  const Strategy wanted = forced;
  return wanted == Strategy::automatic ? pays_off : wanted == strategy;
}

}  // namespace strida
