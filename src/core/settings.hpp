#pragma once

#include <cstdint>
#include <string_view>

namespace strida {

/// The value of an environment variable; empty when it is not set.
std::string_view environment(const char* name);

/// Whether float scatter-sums must round the same way on every run.
bool deterministic();

/// The ways to count, sort or scatter. Each device has those that suit it.
enum class Strategy : uint8_t {
  automatic,
  dense,      ///< One bin for each value in the range, private to a thread or group when few.
  hash,       ///< A table of the distinct keys, or of the hot ones.
  direct,     ///< No table: registers for a short row, or updates straight to their destination.
  partition,  ///< Split by the leading bits first, so that each part fits a cache.
  sort,
};

/// Tests force each strategy in turn, so that all of them see small and awkward inputs.
void force_strategy(Strategy strategy);

/// Whether to take a strategy that can handle the input: `pays_off`, unless one is forced.
bool choose(Strategy strategy, bool pays_off);

}  // namespace strida
