#pragma once

#include <cstring>

#include "cpu/order/keys.hpp"
#include "cpu/order/serial_sort.hpp"
#include "cpu/scratch.hpp"

namespace strida::cpu {

/// 2^64 divided by the golden ratio. The leading bits of its multiples are spread evenly.
inline constexpr uint64_t golden_multiplier = 0x9E3779B97F4A7C15;

/// One key from each of `count` equal stretches of the row, or all of them if it is shorter.
template <class Key>
Scratch<Key> sample_of(KeyRow<Key> row, int64_t count) {
  count = std::min(count, row.size);
  const Scratch<Key> elements(count);
  const int64_t stretch = row.size / count;
  visit_width(itemsize(row.coding.dtype), [&]<class Word>(Word) {
    auto* picked = reinterpret_cast<std::byte*>(elements.data());
    for (int64_t i = 0; i < count; ++i) {
      // The place within a stretch varies, so that no period in the data can match it.
      const auto jitter = static_cast<uint32_t>((golden_multiplier * i * i) >> 32);
      const int64_t position = i * row.size / count + jitter % stretch;
      std::memcpy(picked + i * sizeof(Word), row.elements + position * sizeof(Word), sizeof(Word));
    }
  });
  Scratch<Key> keys(count);
  encode(row.coding, elements.data(), count, keys.data());
  return keys;
}

template <class Key>
Scratch<Key> sorted_sample_of(KeyRow<Key> row, int64_t count) {
  Scratch<Key> keys = sample_of(row, count);
  sort_keys(keys.data(), 1, keys.size());
  return keys;
}

}  // namespace strida::cpu
