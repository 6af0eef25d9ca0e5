#pragma once

#include <algorithm>
#include <cstdint>

namespace strida::cpu {

struct Share {
  int64_t first, count;
};

/// Cuts `items` into `shares` runs of nearly equal length, and gives the one numbered `index`.
constexpr Share share_of(int64_t items, int64_t shares, int64_t index) {
  const int64_t longer = items % shares;
  return {items / shares * index + std::min(index, longer), items / shares + (index < longer)};
}

}  // namespace strida::cpu
