#pragma once

#include "core/settings.hpp"
#include "cpu/order/keys.hpp"
#include "cpu/placement.hpp"
#include "cpu/scratch.hpp"

namespace strida::cpu {

/// Splits a long row into parts that threads can finish separately, each within a cache. Every key
/// of a part is below every key of the next. A sample sets the bounds, and so only the balance.
template <class Key>
class Partition {
 public:
  Partition(KeyRow<Key> row, int64_t workers);

  const Placement& placement() const { return placement_; }

  /// Calls `visitor(key, position in the row, part, place among the parts)` for each element.
  template <class Visitor>
  void deal(const Visitor& visitor) const {
    placement_.deal_chunks([&](int64_t chunk, int64_t* next) {
      row_.for_each(chunks_[chunk],
                    [=, cells = cells_, parts = part_of_cell_.data()](Key key, int64_t position) {
                      const int64_t part = parts[cells.of(key)];
                      visitor(key, position, part, next[part]++);
                    });
    });
  }

  void copy_to(Key* keys) const {
    deal([keys](Key key, int64_t, int64_t, int64_t place) { write_stream(keys + place, key); });
  }

 private:
  /// Equal slices of a range, the first and last of which also take the keys beyond it.
  struct Cells {
    KeyRange<Key> range;
    int shift;

    int64_t of(Key key) const {
      return distance(range.low, std::min(std::max(key, range.low), range.high)) >> shift;
    }
  };

  /// Joins neighbouring cells into parts of about `quota` keys of the sample, and counts the parts.
  int64_t join_cells(const Scratch<Key>& sample, int64_t quota);

  KeyRow<Key> row_;
  Chunks chunks_;
  Cells cells_;
  Scratch<uint16_t> part_of_cell_;
  Placement placement_;
};

/// Whether to partition a row: to share it among threads, or if `random_access` would leave the
/// cache.
inline bool choose_partition(int64_t size, int64_t workers, bool random_access) {
  constexpr int64_t cached_elements = 1 << 18;
  return choose(Strategy::partition, workers > 1 || (random_access && size > cached_elements));
}

}  // namespace strida::cpu
