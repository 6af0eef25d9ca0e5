#include "cpu/kernels.hpp"
#include "cpu/order/partition.hpp"
#include "cpu/order/rows.hpp"
#include "cpu/order/serial_sort.hpp"
#include "cpu/order/tally.hpp"

namespace strida::cpu {
namespace {

/// Below this length a network beats counting, however narrow the range.
constexpr int64_t shortest_counted_row = 48;
/// The bins for short rows stay in the first-level cache.
constexpr int64_t most_short_row_bins = 4096;

template <class Key>
struct Mode {
  Key key = 0;
  int64_t count = 0;

  /// Candidates come in ascending order, so that the smallest wins a tie.
  void consider(Mode candidate) {
    if (candidate.count > count) *this = candidate;
  }
};

template <class Key>
Mode<Key> most_frequent(const Tally<Key>& tally) {
  Mode<Key> mode;
  for (const TallyPiece<Key>& piece : tally) {
    for (int64_t i = 0; i < piece.keys.size(); ++i) mode.consider({piece.keys[i], piece.counts[i]});
  }
  return mode;
}

template <class Key>
Mode<Key> mode_by_sorting(Key* keys, int64_t length) {
  sort_keys(keys, 1, length);
  Mode<Key> mode;
  // Only a run that beats the best so far can match this far ahead, so the branch is predictable.
  for (int64_t first = 0; first + mode.count < length; ++first) {
    while (first + mode.count < length && keys[first + mode.count] == keys[first]) {
      mode = {keys[first], mode.count + 1};
    }
  }
  return mode;
}

template <class Key>
Mode<Key> mode_by_partitioning(KeyRow<Key> row, int64_t workers) {
  const Partition<Key> partition(row, workers);
  const Scratch<Key> keys(row.size);
  partition.copy_to(keys.data());
  std::vector<Mode<Key>> candidates(partition.placement().part_count());
  partition.placement().for_each_part([&](int64_t index, Interval part) {
    const auto tally = tally_in_table(KeyRow<Key>::of_keys(&keys[part.first], part.size), 1);
    candidates[index] =
        tally ? most_frequent(*tally) : mode_by_sorting(&keys[part.first], part.size);
  });
  Mode<Key> mode;
  for (const Mode<Key> candidate : candidates) mode.consider(candidate);
  return mode;
}

template <class Key>
Mode<Key> mode_of_row(KeyRow<Key> row, int64_t workers) {
  if (const auto tally = tally_in_table(row, workers)) return most_frequent(*tally);
  if (choose_partition(row.size, workers, /*random_access=*/false)) {
    return mode_by_partitioning(row, workers);
  }
  const Scratch<Key> keys(row.size);
  row.copy_to(keys.data());
  return mode_by_sorting(keys.data(), row.size);
}

/// Each bin holds its count above the complement of its own number, so the largest bin is the mode.
template <class Key>
void modes_by_counting(const Key* keys, int64_t rows, int64_t length, KeyRange<Key> range,
                       Key* modes, int64_t* counts) {
  constexpr int32_t one = most_short_row_bins;
  const auto size = static_cast<int32_t>(range.spread() + 1);
  int32_t empty[most_short_row_bins];
  int32_t bins[most_short_row_bins];
  for (int32_t bin = 0; bin < size; ++bin) empty[bin] = one - 1 - bin;
  for (int64_t row = 0; row < rows; ++row) {
    std::copy_n(empty, size, bins);
#pragma GCC unroll 4
    for (int64_t i = 0; i < length; ++i) bins[distance(range.low, keys[row * length + i])] += one;
    const int32_t best = range_of(bins, size).high;
    modes[row] = range.low + (one - 1 - best % one);
    counts[row] = best / one;
  }
}

template <class Key>
void modes_of_batch(KeyRow<Key> batch, int64_t length, Key* modes, int64_t* counts) {
  constexpr int64_t useful_bins_per_element = 8;
  const int64_t rows = batch.size / length;
  const Scratch<Key> room(batch.size);
  const Key* keys = batch.keys(room.data());
  if (choose(Strategy::dense, length >= shortest_counted_row)) {
    const KeyRange<Key> range = range_of(keys, batch.size);
    if (range.at_most(most_short_row_bins) &&
        choose(Strategy::dense, range.at_most(useful_bins_per_element * length))) {
      return modes_by_counting(keys, rows, length, range, modes, counts);
    }
  }
  if (choose_network<Key>(rows, length)) return modes_by_network(keys, rows, length, modes, counts);
  batch.copy_to(room.data());
  for (int64_t row = 0; row < rows; ++row) {
    const Mode<Key> mode = mode_by_sorting(&room[row * length], length);
    modes[row] = mode.key;
    counts[row] = mode.count;
  }
}

}  // namespace

void mode(const ModeCall& call) {
  const Rows& input = call.input;
  auto* counts = call.counts->data<int64_t>();
  visit_key(input.dtype, [&]<class Key>(Key) {
    const auto store = [&](const Key* modes, Interval rows) {
      decode({input.dtype}, modes, rows.size, element_at(*call.values, input.dtype, rows.first));
    };
    spread_rows<Key>(
        input,
        [&](Interval rows) {
          const Scratch<Key> modes(rows.size);
          modes_of_batch(KeyRow<Key>::of_rows(input, rows), input.length, modes.data(),
                         counts + rows.first);
          store(modes.data(), rows);
        },
        [&](int64_t row, int64_t workers) {
          const Mode<Key> mode = mode_of_row(KeyRow<Key>::of_rows(input, {row, 1}), workers);
          counts[row] = mode.count;
          store(&mode.key, {row, 1});
        });
  });
}

}  // namespace strida::cpu
