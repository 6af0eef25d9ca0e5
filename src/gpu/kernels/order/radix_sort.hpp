#pragma once

#include <algorithm>

#include "gpu/kernels/order/keys.hpp"

namespace strida::gpu {

inline constexpr int radix_bits = 8;

/// Words of 32 or 64 bits that move with the elements being sorted.
struct Payload {
  Buffer* input = nullptr;   ///< Left out: each element's position in its row.
  Buffer* output = nullptr;  ///< Left out: there is no payload.
  DType dtype = uint32;      ///< uint32 or uint64.
};

struct RadixSort {
  Rows input;
  /// Elements are ordered by their offsets in this range, so a larger shift only partitions them.
  KeyRange range;
  bool descending = false;
  Buffer* output = nullptr;  ///< May be left out.
  Payload payload = {};
};

/// A stable sort of each row, with a pass for each digit of the range's offsets.
void radix_sort(Runtime& runtime, const RadixSort& job);

/// Sorts u32 keys up to `highest` by their leading digit alone.
inline KeyRange leading_digit_of(uint64_t highest) {
  return {.highest = highest,
          .shift = std::max<int>(std::bit_width(highest), radix_bits) - radix_bits};
}

}  // namespace strida::gpu
