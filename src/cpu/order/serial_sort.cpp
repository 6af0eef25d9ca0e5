#include "cpu/order/serial_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <limits>
#include <numeric>

#include "core/settings.hpp"
#include "cpu/order/keys.hpp"
#include "cpu/order/networks.hpp"
#include "cpu/scratch.hpp"

namespace strida::cpu {
namespace {

/// Up to this many positions are ordered by insertion.
constexpr int64_t longest_insertion = 16;
/// Below this length, clearing and summing bins costs more than a network.
constexpr int64_t shortest_counted_row = 32;
/// More bins than this leave the cache.
constexpr int64_t most_counting_bins = 1 << 16;

template <class Key>
void order_by_counting(const Key* keys, int64_t rows, int64_t length, KeyRange<Key> range,
                       int64_t* positions) {
  const Scratch<int64_t> next(static_cast<int64_t>(range.spread()) + 1);
  for (int64_t row = 0; row < rows; ++row, keys += length, positions += length) {
    std::ranges::fill(next, 0);
    for (int64_t i = 0; i < length; ++i) ++next[distance(range.low, keys[i])];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), int64_t{0});
    for (int64_t i = 0; i < length; ++i) positions[next[distance(range.low, keys[i])]++] = i;
  }
}

/// Stably reorders `positions` by the keys that they name.
template <class Key>
void reorder(const Key* keys, int64_t* positions, int64_t count) {
  if (count <= longest_insertion) {
    for (int64_t next = 1; next < count; ++next) {
      for (int64_t i = next; i > 0 && keys[positions[i]] < keys[positions[i - 1]]; --i) {
        std::swap(positions[i], positions[i - 1]);
      }
    }
    return;
  }
  const Scratch<Key> named(count);
  for (int64_t i = 0; i < count; ++i) named[i] = keys[positions[i]];
  reorder_by_keys(named.data(), count, positions);
}

/// A word with a key's leading bits above its position. Sorting the words sorts the keys stably.
template <class Word, class Key>
class Packing {
 public:
  Packing(KeyRange<Key> range, int64_t length)
      : low_(range.low),
        position_bits_(std::bit_width(static_cast<uint64_t>(length - 1))),
        dropped_bits_(std::max<int>(0, std::bit_width(range.spread()) + position_bits_ - bits)) {}

  bool is_exact() const { return dropped_bits_ == 0; }

  Word pack(Key key, int64_t position) const {
    const uint64_t word = (distance(low_, key) >> dropped_bits_ << position_bits_) | position;
    return static_cast<Word>(word) ^ std::numeric_limits<Word>::min();
  }
  int64_t position(Word word) const { return word & ((int64_t{1} << position_bits_) - 1); }
  bool ties(Word a, Word b) const { return (a ^ b) >> position_bits_ == 0; }

 private:
  static constexpr int bits = 8 * sizeof(Word);

  Key low_;
  int position_bits_, dropped_bits_;
};

/// Whether 32-bit words, which sort twice as fast, keep enough of each key to tell most apart.
template <class Key>
bool ties_are_rare(KeyRange<Key> range, int64_t length) {
  constexpr int64_t longest_row = 16 << 10;
  // In a wider range of doubles, the leading bits say little more than the exponent.
  constexpr int64_t widest_range = int64_t{1} << 56;
  return length <= longest_row && range.at_most(widest_range);
}

/// Orders each run of words that tie by its whole keys. Such a run spans only the dropped bits, so
/// the recursion ends.
template <class Word, class Key>
void settle_ties(Packing<Word, Key> packing, const Word* words, const Key* keys, int64_t length,
                 int64_t* positions) {
  for (int64_t next = 1; next < length; ++next) {
    if (!packing.ties(words[next - 1], words[next])) continue;
    const int64_t first = next - 1;
    while (next < length && packing.ties(words[first], words[next])) ++next;
    reorder(keys, positions + first, next - first);
  }
}

template <class Word, class Key>
void order_by_packing(Packing<Word, Key> packing, const Key* keys, int64_t rows, int64_t length,
                      int64_t* positions) {
  const int64_t size = rows * length;
  const Scratch<Word> words(size);
  for (int64_t first = 0; first < size; first += length) {
    for (int64_t i = 0; i < length; ++i) words[first + i] = packing.pack(keys[first + i], i);
  }
  sort_keys(words.data(), rows, length);
  for (int64_t i = 0; i < size; ++i) positions[i] = packing.position(words[i]);
  if (packing.is_exact()) return;
  for (int64_t first = 0; first < size; first += length) {
    settle_ties(packing, &words[first], keys + first, length, positions + first);
  }
}

}  // namespace

template <class Key>
void sort_keys(Key* keys, int64_t rows, int64_t length) {
  if (choose_network<Key>(rows, length)) return sort_by_network(keys, rows, length);
  for (int64_t row = 0; row < rows; ++row) {
    hwy::VQSort(keys + row * length, length, hwy::SortAscending());
  }
}

template <class Key>
void order_keys(const Key* keys, int64_t rows, int64_t length, int64_t* positions) {
  const KeyRange<Key> range = range_of(keys, rows * length);
  if (range.at_most(most_counting_bins) &&
      choose(Strategy::dense, length >= shortest_counted_row && range.at_most(2 * length))) {
    order_by_counting(keys, rows, length, range, positions);
  } else if (const Packing<int32_t, Key> narrow(range, length);
             narrow.is_exact() || ties_are_rare(range, length)) {
    order_by_packing(narrow, keys, rows, length, positions);
  } else {
    order_by_packing(Packing<int64_t, Key>(range, length), keys, rows, length, positions);
  }
}

template <class Key>
void reorder_by_keys(const Key* keys, int64_t count, int64_t* payloads) {
  if (std::is_sorted(keys, keys + count)) return;
  const Scratch<int64_t> order(count);
  order_keys(keys, 1, count, order.data());
  for (int64_t& place : order) place = payloads[place];
  std::ranges::copy(order, payloads);
}

template void reorder_by_keys(const int32_t*, int64_t, int64_t*);
template void reorder_by_keys(const int64_t*, int64_t, int64_t*);
template void sort_keys(int32_t*, int64_t, int64_t);
template void sort_keys(int64_t*, int64_t, int64_t);
template void order_keys(const int32_t*, int64_t, int64_t, int64_t*);
template void order_keys(const int64_t*, int64_t, int64_t, int64_t*);

}  // namespace strida::cpu
