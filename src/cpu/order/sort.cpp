#include <atomic>
#include <cmath>

#include "cpu/kernels.hpp"
#include "cpu/order/partition.hpp"
#include "cpu/order/rows.hpp"
#include "cpu/order/sample.hpp"
#include "cpu/order/serial_sort.hpp"
#include "cpu/order/tally.hpp"

namespace strida::cpu {
namespace {

/// Room for the keys of a row that will be decoded into `output`: that same memory, if they fit.
template <class Key>
class KeyRoom {
 public:
  KeyRoom(KeyRow<Key> row, std::byte* output) : coding_(row.coding), output_(output) {
    if (itemsize(coding_.dtype) < int{sizeof(Key)}) own_ = Scratch<Key>(row.size);
  }

  Key* keys() const { return own_.size() > 0 ? own_.data() : reinterpret_cast<Key*>(output_); }

  void sort_and_decode(int64_t first, int64_t rows, int64_t length) const {
    sort_keys(keys() + first, rows, length);
    decode(coding_, keys() + first, rows * length, output_ + first * itemsize(coding_.dtype));
  }

 private:
  Coding coding_;
  std::byte* output_;
  Scratch<Key> own_;
};

/// Writes the elements `wanted` of the sequence in which `values[run]` repeats up to `ends[run]`.
template <class Word>
void fill_runs(const Word* values, const Scratch<int64_t>& ends, Interval wanted, Word* output) {
  int64_t run = std::ranges::upper_bound(ends, wanted.first) - ends.begin();
  for (int64_t first = wanted.first; first < wanted.end(); ++run) {
    const int64_t end = std::min(ends[run], wanted.end());
    // Whole cache lines at a time, which compilers turn into vector stores.
    constexpr int64_t line = Buffer::alignment / sizeof(Word);
    const Word value = values[run];
    for (; first < end && first + line <= wanted.end(); first += line) {
      std::fill_n(output + first, line, value);
    }
    if (first < end) std::fill(output + first, output + end, value);
    first = end;
  }
}

/// Writes each key of a tally as often as it was counted.
template <class Key>
void expand(const Tally<Key>& tally, KeyRow<Key> row, int64_t workers, std::byte* output) {
  const int width = itemsize(row.coding.dtype);
  const std::vector<int64_t> ranks = first_ranks(tally);
  const Scratch<std::byte> values(ranks.back() * width);
  const Scratch<int64_t> ends(ranks.back());
  int64_t end = 0;
  for (size_t index = 0; index < tally.size(); ++index) {
    const TallyPiece<Key>& piece = tally[index];
    decode(row.coding, piece.keys.data(), piece.keys.size(), values.data() + ranks[index] * width);
    int64_t* next = ends.data() + ranks[index];
    for (const int64_t count : piece.counts) *next++ = end += count;
  }
  visit_width(width, [&]<class Word>(Word) {
    Chunks::at_most(row.size, workers).in_parallel([&](Interval chunk) {
      fill_runs(reinterpret_cast<const Word*>(values.data()), ends, chunk,
                reinterpret_cast<Word*>(output));
    });
  });
}

/// Zeros tie, and so do NaNs, so a stable sort leaves each kind in the order of the input.
template <class Float>
void restore_zeros_and_nans(const Float* input, int64_t length, Float* sorted) {
  Float* zeros = std::find(sorted, sorted + length, Float{0});
  Float* nans = std::find_if(sorted, sorted + length, [](Float x) { return std::isnan(x); });
  for (const Float x : std::span(input, length)) {
    if (x == 0) *zeros++ = x;
    if (std::isnan(x)) *nans++ = x;
  }
}

/// Puts back the signs and payloads that keys do not keep.
template <class Key>
void restore_bits(KeyRow<Key> rows, int64_t length, int64_t workers, std::byte* output) {
  if (!is_floating(rows.coding.dtype)) return;
  std::atomic<bool> lost = false;
  Chunks::at_most(rows.size, workers).in_parallel([&](Interval chunk) {
    if (loses_bits<Key>(rows.coding, rows.slice(chunk).elements, chunk.size)) lost = true;
  });
  if (!lost) return;
  using Float = std::conditional_t<sizeof(Key) == sizeof(float), float, double>;
  for (int64_t first = 0; first < rows.size; first += length) {
    restore_zeros_and_nans(reinterpret_cast<const Float*>(rows.elements) + first, length,
                           reinterpret_cast<Float*>(output) + first);
  }
}

template <class Key>
void sort_batch(KeyRow<Key> rows, int64_t length, std::byte* output) {
  const KeyRoom<Key> room(rows, output);
  rows.copy_to(room.keys());
  room.sort_and_decode(0, rows.size / length, length);
}

template <class Key>
void sort_row(KeyRow<Key> row, int64_t workers, std::byte* output) {
  if (const auto tally = tally_in_table(row, workers)) return expand(*tally, row, workers, output);
  if (!choose_partition(row.size, workers, /*random_access=*/false)) {
    return sort_batch(row, row.size, output);
  }
  const Partition<Key> partition(row, workers);
  const KeyRoom<Key> room(row, output);
  partition.copy_to(room.keys());
  partition.placement().for_each_part(
      [&](int64_t, Interval part) { room.sort_and_decode(part.first, 1, part.size); });
}

template <class Key>
void argsort_batch(KeyRow<Key> rows, int64_t length, int64_t* output) {
  const Scratch<Key> room(rows.size);
  order_keys(rows.keys(room.data()), rows.size / length, length, output);
}

/// With a part for every key in a narrow range, one deal sorts the row. Gives false for a wide one.
template <class Key>
bool argsort_by_counting(KeyRow<Key> row, int64_t workers, int64_t* output) {
  constexpr int64_t most_parts = 1 << 21;
  const int64_t useful_parts = std::min(most_parts, row.size / std::max<int64_t>(workers, 2));
  if (!likely_range(row).at_most(useful_parts)) return false;
  const KeyRange<Key> range = exact_range(row, workers);
  if (!range.at_most(useful_parts)) return false;

  const Key low = range.low;
  const Chunks chunks = Chunks::at_most(row.size, workers);
  const Placement placement(chunks.count(), range.spread() + 1, [&](int64_t chunk, int64_t* sizes) {
    row.for_each(chunks[chunk], [=](Key key, int64_t) { ++sizes[distance(low, key)]; });
  });
  placement.deal_chunks([&](int64_t chunk, int64_t* next) {
    row.for_each(chunks[chunk], [=](Key key, int64_t position) {
      write_stream(output + next[distance(low, key)]++, position);
    });
  });
  return true;
}

template <class Key>
void argsort_row(KeyRow<Key> row, int64_t workers, int64_t* output) {
  if (row.size > longest_unsampled_row && choose(Strategy::dense, true) &&
      argsort_by_counting(row, workers, output)) {
    return;
  }
  if (!choose_partition(row.size, workers, /*random_access=*/true)) {
    return argsort_batch(row, row.size, output);
  }
  const Partition<Key> partition(row, workers);
  const Scratch<Key> keys(row.size);
  partition.deal([keys = keys.data(), output](Key key, int64_t position, int64_t, int64_t place) {
    write_stream(keys + place, key);
    write_stream(output + place, position);
  });
  partition.placement().for_each_part([&](int64_t, Interval part) {
    reorder_by_keys(&keys[part.first], part.size, output + part.first);
  });
}

template <class Key>
void sort_values(const SortCall& call) {
  const Rows& input = call.input;
  const auto sort_rows = [&](Interval rows, int64_t workers, const auto& sort_into) {
    const auto keys = KeyRow<Key>::of_rows(input, rows, call.descending);
    std::byte* output = element_at(*call.values, input.dtype, rows.first * input.length);
    sort_into(keys, output);
    restore_bits(keys, input.length, workers, output);
  };
  spread_rows<Key>(
      input,
      [&](Interval rows) {
        sort_rows(rows, 1, [&](auto keys, auto output) { sort_batch(keys, input.length, output); });
      },
      [&](int64_t row, int64_t workers) {
        sort_rows({row, 1}, workers,
                  [&](auto keys, auto output) { sort_row(keys, workers, output); });
      });
}

template <class Key>
void sort_positions(const SortCall& call) {
  const Rows& input = call.input;
  auto* output = call.indices->data<int64_t>();
  spread_rows<Key>(
      input,
      [&](Interval rows) {
        argsort_batch(KeyRow<Key>::of_rows(input, rows, call.descending), input.length,
                      output + rows.first * input.length);
      },
      [&](int64_t row, int64_t workers) {
        argsort_row(KeyRow<Key>::of_rows(input, {row, 1}, call.descending), workers,
                    output + row * input.length);
      });
}

}  // namespace

void sort(const SortCall& call) {
  visit_key(call.input.dtype, [&]<class Key>(Key) {
    call.values != nullptr ? sort_values<Key>(call) : sort_positions<Key>(call);
  });
}

}  // namespace strida::cpu
