#include <atomic>
#include <cmath>

#include "core/settings.hpp"
#include "cpu/order/hash_table.hpp"
#include "cpu/order/sample.hpp"
#include "cpu/order/tally.hpp"

namespace strida::cpu {
namespace {

/// A shorter row is sorted in little more time than it takes to sample it and set up a table.
constexpr int64_t shortest_hashed_row = 2 << 10;
/// Hashing beats sorting when each worker meets a key at least this often.
constexpr int64_t least_repeats = 8;
/// More keys than this miss the cache so often that partitioning is faster.
constexpr int64_t most_keys = 1 << 18;
/// A table may outgrow those bounds by this factor before the work put into it is thrown away.
constexpr int64_t patience = 2;
/// This many keys are affordable for a row of any length.
constexpr int64_t affordable_keys = 1 << 10;

/// Chao's estimate of the number of distinct keys, from those that a sample has once and twice.
template <class Key>
int64_t estimate_distinct(KeyRow<Key> row, int64_t largest_of_interest) {
  // By the birthday bound, this many samples from that many keys hold about 8 pairs.
  const auto samples = static_cast<int64_t>(4 * std::sqrt(largest_of_interest + 1));
  const Scratch<Key> sample = sorted_sample_of(row, samples);
  int64_t seen = 0;
  int64_t once = 0;
  int64_t twice = 0;
  for (int64_t first = 0, end = 0; first < sample.size(); first = end, ++seen) {
    while (end < sample.size() && sample[end] == sample[first]) ++end;
    once += end - first == 1 ? 1 : 0;
    twice += end - first == 2 ? 1 : 0;
  }
  return seen + once * (once - 1) / (2 * (twice + 1));
}

/// Counts each chunk in a table of its own, then merges the tables in pairs.
template <class Key>
std::optional<HashTable<Key>> count_keys(KeyRow<Key> row, Chunks chunks, int64_t expected_keys,
                                         int64_t key_limit) {
  std::vector<HashTable<Key>> tables(chunks.count());
  std::atomic<bool> going_well = true;
  parallel_for(chunks.count(), [&](int64_t chunk) {
    HashTable<Key> table(expected_keys);
    row.all_tiles(chunks[chunk], [&](std::span<const Key> keys, int64_t) {
      if (!table.add(keys) || table.size() > key_limit) going_well = false;
      return going_well.load();
    });
    tables[chunk] = std::move(table);
  });
  for (int64_t gap = 1; gap < chunks.count() && going_well; gap *= 2) {
    parallel_for(ceil_div(chunks.count() - gap, 2 * gap), [&](int64_t pair) {
      if (!tables[2 * gap * pair].absorb(tables[2 * gap * pair + gap])) going_well = false;
    });
  }
  if (!going_well) return {};
  return std::move(tables.front());
}

/// Lists the keys in order, and leaves the rank of each in place of its count.
template <class Key>
TallyPiece<Key> list_and_rank(HashTable<Key>& table) {
  TallyPiece<Key> piece{Scratch<Key>(table.size() + 1), Scratch<int64_t>(table.size())};
  int64_t found = 0;
  for (const auto& slot : table.slots()) {
    piece.keys[found] = slot.key;
    found += slot.count != 0 ? 1 : 0;
  }
  piece.keys.truncate(found);
  sort_keys(piece.keys.data(), 1, found);
  for (int64_t rank = 0; rank < found; ++rank) {
    piece.counts[rank] = std::exchange(table.find(piece.keys[rank]).count, rank);
  }
  return piece;
}

template <class Key>
void write_ranks(const HashTable<Key>& table, KeyRow<Key> row, Interval chunk, int64_t* inverse) {
  row.all_tiles(chunk, [&](std::span<const Key> keys, int64_t position) {
    table.prefetch_slots(keys);
    for (const Key key : keys) inverse[position++] = table.find(key).count;
    return true;
  });
}

}  // namespace

template <class Key>
std::optional<Tally<Key>> tally_by_hashing(KeyRow<Key> row, int64_t workers, int64_t* inverse) {
  if (row.size > HashTable<Key>::largest_count) return {};
  if (!choose(Strategy::hash, row.size >= shortest_hashed_row)) return {};
  const int64_t useful_keys = std::min(most_keys, row.size / workers / least_repeats);
  const int64_t expected_keys = estimate_distinct(row, useful_keys);
  if (!choose(Strategy::hash, expected_keys <= useful_keys)) return {};

  const Chunks chunks = Chunks::at_most(row.size, workers);
  auto table = count_keys(row, chunks, std::min(expected_keys, useful_keys),
                          std::max(patience * useful_keys, affordable_keys));
  if (!table) return {};
  Tally<Key> tally;
  tally.push_back(list_and_rank(*table));
  if (inverse != nullptr) {
    chunks.in_parallel([&](Interval chunk) { write_ranks(*table, row, chunk, inverse); });
  }
  return tally;
}

template std::optional<Tally<int32_t>> tally_by_hashing(KeyRow<int32_t>, int64_t, int64_t*);
template std::optional<Tally<int64_t>> tally_by_hashing(KeyRow<int64_t>, int64_t, int64_t*);

}  // namespace strida::cpu
