#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "cpu/chunks.hpp"
#include "cpu/prefetch.hpp"
#include "graph/backend.hpp"

// Every element maps to an integer key with the same order, so the algorithms exist for two types
// only: int64_t for 8-byte dtypes and int32_t for the rest. Keys are signed because SSE2 and AVX2
// compare only signed integers. All NaNs share a key, and so do the two zeros.

namespace strida::cpu {

/// Calls `visitor(Key{})` with the key type of `dtype`.
template <class Visitor>
decltype(auto) visit_key(DType dtype, Visitor&& visitor) {
  return itemsize(dtype) == sizeof(int64_t) ? visitor(int64_t{}) : visitor(int32_t{});
}

/// How far `key` lies above `low`, without overflow.
template <class Key>
uint64_t distance(Key low, Key key) {
  using Unsigned = std::make_unsigned_t<Key>;
  return static_cast<Unsigned>(static_cast<Unsigned>(key) - static_cast<Unsigned>(low));
}

/// The keys from `low` to `high`, both included.
template <class Key>
struct KeyRange {
  Key low, high;

  uint64_t spread() const { return distance(low, high); }
  /// Whether it holds no more than `count` keys.
  bool at_most(int64_t count) const { return spread() < static_cast<uint64_t>(count); }
  bool contains(KeyRange other) const { return low <= other.low && other.high <= high; }
  KeyRange joined(KeyRange other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

/// The smallest and largest of at least one key.
template <class Key>
KeyRange<Key> range_of(const Key* keys, int64_t count);

/// A mapping from elements to keys.
struct Coding {
  DType dtype;
  bool descending = false;  ///< Larger elements get smaller keys.
};

template <class Key>
void encode(Coding coding, const void* elements, int64_t count, Key* keys);
/// May work in place. Zero and NaN come out positive.
template <class Key>
void decode(Coding coding, const Key* keys, int64_t count, void* elements);

/// Whether decoding would give back other bits for some element: -0.0, or an unusual NaN.
template <class Key>
bool loses_bits(Coding coding, const void* elements, int64_t count);

inline std::byte* element_at(Buffer& buffer, DType dtype, int64_t position) {
  return buffer.data<std::byte>() + position * itemsize(dtype);
}

/// Adjacent elements, read as keys.
template <class Key>
struct KeyRow {
  /// Keys are made this many at a time, so that they stay in the first-level cache.
  static constexpr int64_t tile_size = 256;

  const std::byte* elements;
  int64_t size;
  Coding coding;

  static KeyRow of_keys(const Key* keys, int64_t size) {
    return {reinterpret_cast<const std::byte*>(keys), size, {dtype_of<Key>}};
  }
  /// Some whole rows of `input`, end to end.
  static KeyRow of_rows(const Rows& input, Interval rows, bool descending = false) {
    return {element_at(*input.buffer, input.dtype, rows.first * input.length),
            rows.size * input.length,
            {input.dtype, descending}};
  }

  KeyRow slice(Interval part) const {
    return {elements + part.first * itemsize(coding.dtype), part.size, coding};
  }

  void copy_to(Key* keys) const { encode(coding, elements, size, keys); }

  /// The keys: the elements themselves where they are the same, or else written to `room`.
  const Key* keys(Key* room) const {
    if (coding.dtype == dtype_of<Key> && !coding.descending) {
      return reinterpret_cast<const Key*>(elements);
    }
    copy_to(room);
    return room;
  }

  /// Calls `visitor(keys, position of the first)` tile by tile while it returns true.
  template <class Visitor>
  bool all_tiles(Interval part, const Visitor& visitor) const {
    Key room[tile_size];
    for (int64_t first = part.first; first < part.end(); first += tile_size) {
      const KeyRow tile = slice({first, std::min(tile_size, part.end() - first)});
      const std::span<const Key> keys(tile.keys(room), tile.size);
      prefetch_bytes(tile.elements, tile.size * itemsize(coding.dtype), stream_lead_bytes);
      if (!visitor(keys, first)) return false;
    }
    return true;
  }

  /// Calls `visitor(key, position)` for each element of `part`, in order.
  template <class Visitor>
  void for_each(Interval part, const Visitor& visitor) const {
    all_tiles(part, [&](std::span<const Key> tile, int64_t position) {
      const Visitor local = visitor;  // a copy, which the visitor's own stores cannot alias
      for (const Key key : tile) local(key, position++);
      return true;
    });
  }
};

}  // namespace strida::cpu
