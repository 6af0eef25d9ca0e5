#pragma once

#include <bit>
#include <limits>
#include <span>
#include <utility>

#include "cpu/order/sample.hpp"
#include "cpu/scratch.hpp"

namespace strida::cpu {

/// Counts keys by linear probing. Rather than slow down, it gives up when they collide, and is
/// then of no more use.
template <class Key>
class HashTable {
 public:
  struct Slot {
    Key key;
    uint32_t count;  ///< 0 in an empty slot.
  };
  static constexpr int64_t largest_count = std::numeric_limits<uint32_t>::max();

  HashTable() = default;
  explicit HashTable(int64_t expected_keys) : slots_(capacity_for(expected_keys)) {
    std::ranges::fill(slots_, Slot{});
    shift_ = std::countl_zero(static_cast<uint64_t>(slots_.size() - 1));
    room_ = slots_.size() / slots_per_key;
  }

  /// The number of distinct keys.
  int64_t size() const { return size_; }
  const Scratch<Slot>& slots() const { return slots_; }

  [[nodiscard]] bool add(std::span<const Key> keys) {
    prefetch_slots(keys);
    while (!keys.empty()) {
      keys = keys.subspan(add_while_at_home(keys));
      if (keys.empty()) break;
      if (!insert({keys.front(), 1}) || (size_ > room_ && !reserve(2 * size_))) return false;
      keys = keys.subspan(1);
    }
    return true;
  }

  [[nodiscard]] bool absorb(const HashTable& other) {
    return reserve(size_ + other.size_) && insert_all(other);
  }

  /// The slot of a key that has been added.
  Slot& find(Key key) const {
    uint64_t place = home(key, shift_);
    while (slots_[place].key != key) [[unlikely]] {
      place = after(place);
    }
    return slots_[place];
  }

  /// Starts to load the slots of these keys, unless they are likely to be in the cache.
  void prefetch_slots(std::span<const Key> keys) const {
    if (slots_.size() <= cached_slots) return;
    for (const Key key : keys) prefetch(&slots_[home(key, shift_)]);
  }

 private:
  /// A table with more slots than this does not stay in the second-level cache.
  static constexpr int64_t cached_slots = 1 << 16;
  /// A key away from its home costs a mispredicted branch, so tables are sparse; small ones more
  /// so.
  static constexpr int64_t slots_per_key = 3;
  static constexpr int64_t slots_per_key_when_small = 32;
  static constexpr int64_t small_slots = 1 << 14;
  static constexpr int longest_probe = 48;

  static int64_t capacity_for(int64_t keys) {
    const int64_t sparse = std::min((keys + 1) * slots_per_key_when_small, small_slots);
    return std::bit_ceil<uint64_t>(std::max(keys * slots_per_key, sparse));
  }

  static uint64_t home(Key key, int shift) {
    return (static_cast<uint64_t>(key) * golden_multiplier) >> shift;
  }
  uint64_t after(uint64_t place) const { return (place + 1) & (slots_.size() - 1); }

  /// The common case, in a loop of its own. Gives the number of keys added.
  size_t add_while_at_home(std::span<const Key> keys) {
    Slot* const slots = slots_.data();
    const int shift = shift_;
    for (size_t done = 0; done < keys.size(); ++done) {
      Slot& slot = slots[home(keys[done], shift)];
      if (slot.key != keys[done] || slot.count == 0) return done;
      ++slot.count;
    }
    return keys.size();
  }

  bool insert(Slot entry) {
    uint64_t place = home(entry.key, shift_);
    for (int probe = 0; probe < longest_probe; ++probe, place = after(place)) {
      Slot& slot = slots_[place];
      if (slot.count == 0) {
        slot = entry;
        ++size_;
        return true;
      }
      if (slot.key == entry.key) {
        slot.count += entry.count;
        return true;
      }
    }
    return false;
  }

  bool insert_all(const HashTable& other) {
    return std::ranges::all_of(other.slots_,
                               [&](Slot entry) { return entry.count == 0 || insert(entry); });
  }

  bool reserve(int64_t keys) {
    return keys <= room_ || insert_all(std::exchange(*this, HashTable(keys)));
  }

  Scratch<Slot> slots_;
  int64_t size_ = 0, room_ = 0;
  int shift_ = 0;
};

}  // namespace strida::cpu
