#pragma once

#include <cstring>
#include <limits>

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

/// Up to this length, reading a whole row for its range costs less than guessing.
inline constexpr int64_t longest_unsampled_row = 8 << 10;

template <class Key>
KeyRange<Key> exact_range(KeyRow<Key> row, int64_t workers) {
  constexpr KeyRange<Key> nothing{std::numeric_limits<Key>::max(), std::numeric_limits<Key>::min()};
  const Chunks chunks = Chunks::at_most(row.size, workers);
  const Scratch<KeyRange<Key>> ranges(chunks.count());
  parallel_for(chunks.count(), [&](int64_t chunk) {
    KeyRange<Key> range = nothing;
    row.all_tiles(chunks[chunk], [&](std::span<const Key> keys, int64_t) {
      range = range.joined(range_of(keys.data(), std::ssize(keys)));
      return true;
    });
    ranges[chunk] = range;
  });
  KeyRange<Key> range = nothing;
  for (const KeyRange<Key> more : ranges) range = range.joined(more);
  return range;
}

/// The range of a sample, with a margin for the keys that it missed.
template <class Key>
KeyRange<Key> likely_range(KeyRow<Key> row) {
  constexpr int64_t range_samples = 256;
  constexpr uint64_t least_margin = 16;
  constexpr uint64_t spread_per_margin = 16;
  const Scratch<Key> sample = sample_of(row, range_samples);
  const KeyRange<Key> seen = range_of(sample.data(), sample.size());
  const uint64_t margin = least_margin + seen.spread() / spread_per_margin;
  const uint64_t below = std::min(margin, distance(std::numeric_limits<Key>::min(), seen.low));
  const uint64_t above = std::min(margin, distance(seen.high, std::numeric_limits<Key>::max()));
  return {static_cast<Key>(seen.low - below), static_cast<Key>(seen.high + above)};
}

}  // namespace strida::cpu
