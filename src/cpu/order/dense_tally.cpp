#include <atomic>
#include <limits>

#include "core/settings.hpp"
#include "cpu/order/sample.hpp"
#include "cpu/order/tally.hpp"

namespace strida::cpu {
namespace {

using Count = uint32_t;

/// More bins than this miss the cache so often that partitioning first is faster.
constexpr int64_t most_bins = 1 << 21;
/// This many bins are affordable for a row of any length.
constexpr int64_t affordable_bins = 1 << 16;
constexpr int64_t bins_per_piece = 16 << 10;

/// Counts of the keys in a range, in tables private to each chunk of a row.
template <class Key>
class DenseCounts {
 public:
  DenseCounts(KeyRow<Key> row, KeyRange<Key> range, int64_t workers)
      : row_(row),
        range_(range),
        chunks_(Chunks::at_most(row.size, std::max(workers, ceil_div(row.size, longest_chunk)))),
        bins_(static_cast<int64_t>(range.spread()) + 1),
        stride_(round_up(bins_, line_counts) + line_counts),
        copies_(bins_ <= std::min(most_copied_bins, row.size / elements_per_copied_bin) ? ways : 1),
        tables_(chunks_.count() * copies_ * stride_) {}

  /// Stops, and gives false, if `check` finds a key outside the range.
  bool count(bool check) {
    std::atomic<bool> in_range = true;
    parallel_for(chunks_.count(), [&](int64_t chunk) {
      Count* tables = &tables_[chunk * copies_ * stride_];
      std::fill_n(tables, copies_ * stride_, 0);
      row_.all_tiles(chunks_[chunk], [&](std::span<const Key> keys, int64_t) {
        if (check && !range_.contains(range_of(keys.data(), std::ssize(keys)))) in_range = false;
        if (!in_range) return false;
        add(keys, range_.low, tables, copies_ > 1 ? stride_ : 0);
        return true;
      });
    });
    return in_range;
  }

  Tally<Key> finish(int64_t* inverse) {
    const Chunks pieces = Chunks::of_size(bins_, bins_per_piece);
    Tally<Key> tally(pieces.count());
    parallel_for(pieces.count(), [&](int64_t piece) { tally[piece] = list(pieces[piece]); });
    if (inverse != nullptr) write_ranks(tally, inverse);
    return tally;
  }

 private:
  /// Neighbouring keys go to different copies of a small table, so that an increment of a hot bin
  /// need not wait for the one before.
  static constexpr int64_t ways = 4;
  static constexpr int64_t most_copied_bins = 2048;
  static constexpr int64_t elements_per_copied_bin = 32;
  static constexpr int64_t line_counts = Buffer::alignment / sizeof(Count);
  static constexpr int64_t longest_chunk = std::numeric_limits<Count>::max();

  static void add(std::span<const Key> keys, Key low, Count* tables, int64_t copy_stride) {
    size_t done = 0;
    for (; done + ways <= keys.size(); done += ways) {
#pragma GCC unroll 4
      for (int64_t way = 0; way < ways; ++way) {
        ++(tables + way * copy_stride)[distance(low, keys[done + way])];
      }
    }
    for (const Key key : keys.subspan(done)) ++tables[distance(low, key)];
  }

  TallyPiece<Key> list(Interval bins) const {
    TallyPiece<Key> piece{Scratch<Key>(bins.size), Scratch<int64_t>(bins.size)};
    int64_t* counts = piece.counts.data();
    std::copy_n(&tables_[bins.first], bins.size, counts);
    for (int64_t table = stride_; table < tables_.size(); table += stride_) {
      const Count* more = &tables_[table + bins.first];
      for (int64_t bin = 0; bin < bins.size; ++bin) counts[bin] += more[bin];
    }
    const int64_t first_key = range_.low + bins.first;
    int64_t found = 0;
    for (int64_t bin = 0; bin < bins.size; ++bin) {
      const int64_t count = counts[bin];
      piece.keys[found] = static_cast<Key>(first_key + bin);
      counts[found] = count;
      found += count != 0 ? 1 : 0;
    }
    piece.keys.truncate(found);
    piece.counts.truncate(found);
    return piece;
  }

  /// Reuses the first table for the rank of each key.
  void write_ranks(const Tally<Key>& tally, int64_t* inverse) {
    Count* ranks = tables_.data();
    const Key low = range_.low;
    const std::vector<int64_t> firsts = first_ranks(tally);
    parallel_for(std::ssize(tally), [&](int64_t piece) {
      auto rank = static_cast<Count>(firsts[piece]);
      for (const Key key : tally[piece].keys) ranks[distance(low, key)] = rank++;
    });
    chunks_.in_parallel([&](Interval chunk) {
      row_.for_each(chunk, [=](Key key, int64_t i) { inverse[i] = ranks[distance(low, key)]; });
    });
  }

  KeyRow<Key> row_;
  KeyRange<Key> range_;
  Chunks chunks_;
  int64_t bins_, stride_, copies_;
  Scratch<Count> tables_;
};

}  // namespace

template <class Key>
std::optional<Tally<Key>> tally_densely(KeyRow<Key> row, int64_t workers, int64_t* inverse) {
  const int64_t useful_bins = std::min(most_bins, workers == 1 ? 2 * row.size : row.size / workers);
  const auto suits = [&](KeyRange<Key> range) {
    return range.at_most(std::max(useful_bins, affordable_bins)) &&
           choose(Strategy::dense, range.at_most(useful_bins));
  };
  if (row.size > longest_unsampled_row) {
    // A right guess spares a pass over memory.
    const KeyRange<Key> guess = likely_range(row);
    if (!suits(guess)) return {};
    DenseCounts<Key> counts(row, guess, workers);
    if (counts.count(/*check=*/true)) return counts.finish(inverse);
  }
  const KeyRange<Key> range = exact_range(row, workers);
  if (!suits(range)) return {};
  DenseCounts<Key> counts(row, range, workers);
  counts.count(/*check=*/false);
  return counts.finish(inverse);
}

template std::optional<Tally<int32_t>> tally_densely(KeyRow<int32_t>, int64_t, int64_t*);
template std::optional<Tally<int64_t>> tally_densely(KeyRow<int64_t>, int64_t, int64_t*);

}  // namespace strida::cpu
