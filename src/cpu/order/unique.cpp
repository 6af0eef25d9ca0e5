#include <iterator>

#include "cpu/kernels.hpp"
#include "cpu/order/partition.hpp"
#include "cpu/order/serial_sort.hpp"
#include "cpu/order/tally.hpp"

namespace strida::cpu {
namespace {

/// The length of each run of equal keys.
template <class Key>
Scratch<int64_t> run_lengths(const Scratch<Key>& sorted) {
  Scratch<int64_t> lengths(sorted.size());
  int64_t run = 0;
  int64_t length = 1;
  for (int64_t i = 1; i < sorted.size(); ++i) {
    const int64_t ends = sorted[i] != sorted[i - 1] ? 1 : 0;
    lengths[run] = length;
    run += ends;
    length = (length & (ends - 1)) + 1;
  }
  lengths[run] = length;
  lengths.truncate(run + 1);
  return lengths;
}

/// `std::unique` without a branch, which a mix of short runs would keep mispredicting.
template <class Key>
void drop_repeats(Scratch<Key>& sorted) {
  Key* const keys = sorted.data();
  Key* last = keys;
  Key previous = *keys;
  for (const Key key : sorted) {
    last += key != previous ? 1 : 0;
    *last = previous = key;
  }
  sorted.truncate(last - keys + 1);
}

/// Sorts the row into `sorted`, and gives each element the rank of its key.
template <class Key>
void sort_and_rank(KeyRow<Key> row, Key* sorted, int64_t* inverse) {
  const Scratch<Key> room(row.size);
  const Scratch<int64_t> order(row.size);
  const Key* keys = row.keys(room.data());
  order_keys(keys, 1, row.size, order.data());
  Key previous = keys[order[0]];
  int64_t rank = 0;
  for (const int64_t position : order) {
    const Key key = keys[position];
    rank += key != previous ? 1 : 0;
    inverse[position] = rank;
    *sorted++ = previous = key;
  }
}

template <class Key>
Tally<Key> tally_by_sorting(KeyRow<Key> row, bool wants_counts, int64_t* inverse) {
  Tally<Key> tally(1);
  Scratch<Key>& keys = tally.front().keys = Scratch<Key>(row.size);
  if (inverse != nullptr) {
    sort_and_rank(row, keys.data(), inverse);
  } else {
    row.copy_to(keys.data());
    sort_keys(keys.data(), 1, row.size);
  }
  if (wants_counts) tally.front().counts = run_lengths(keys);
  drop_repeats(keys);
  return tally;
}

/// Tallies one part. If `wants_inverse`, each of its keys gives way to its rank within the part.
template <class Key>
Tally<Key> tally_part(Key* keys, int64_t size, bool wants_counts, bool wants_inverse) {
  const auto row = KeyRow<Key>::of_keys(keys, size);
  const Scratch<int64_t> ranks(wants_inverse ? size : 0);
  auto tally = tally_in_table(row, 1, ranks.data());
  if (!tally) tally = tally_by_sorting(row, wants_counts, ranks.data());
  std::ranges::transform(ranks, keys, [](int64_t rank) { return static_cast<Key>(rank); });
  return std::move(*tally);
}

template <class Key>
Tally<Key> tally_by_partitioning(KeyRow<Key> row, int64_t workers, bool wants_counts,
                                 int64_t* inverse) {
  const Partition<Key> partition(row, workers);
  const Scratch<Key> keys(row.size);
  partition.copy_to(keys.data());
  std::vector<Tally<Key>> parts(partition.placement().part_count());
  partition.placement().for_each_part([&](int64_t index, Interval part) {
    parts[index] = tally_part(&keys[part.first], part.size, wants_counts, inverse != nullptr);
  });

  Tally<Key> tally;
  std::vector<int64_t> keys_before = {0};
  for (Tally<Key>& part : parts) {
    keys_before.push_back(keys_before.back() + first_ranks(part).back());
    std::ranges::move(part, std::back_inserter(tally));
  }
  if (inverse != nullptr) {
    // Dealing again finds each element's place, and so its rank, with no random writes.
    partition.deal([inverse, before = keys_before.data(), ranks = keys.data()](
                       Key, int64_t position, int64_t part, int64_t place) {
      prefetch(ranks + place, cache_line_bytes);
      inverse[position] = before[part] + static_cast<std::make_unsigned_t<Key>>(ranks[place]);
    });
  }
  return tally;
}

template <class Key>
Tally<Key> tally_row(KeyRow<Key> row, bool wants_counts, int64_t* inverse) {
  const int64_t workers = workers_for(row.size);
  if (auto tally = tally_in_table(row, workers, inverse)) return std::move(*tally);
  if (choose_partition(row.size, workers, /*random_access=*/inverse != nullptr)) {
    return tally_by_partitioning(row, workers, wants_counts, inverse);
  }
  return tally_by_sorting(row, wants_counts, inverse);
}

template <class Key>
Distinct find_distinct(const UniqueCall& call) {
  constexpr int64_t index_bytes = sizeof(int64_t);
  const auto row = KeyRow<Key>::of_rows(call.input, {0, 1});
  const DType dtype = call.input.dtype;
  Distinct distinct;
  if (call.wants_inverse) distinct.inverse = allocate(row.size * index_bytes);
  const Tally<Key> tally = tally_row(
      row, call.wants_counts, call.wants_inverse ? distinct.inverse->data<int64_t>() : nullptr);

  const std::vector<int64_t> ranks = first_ranks(tally);
  distinct.count = ranks.back();
  distinct.values = allocate(distinct.count * itemsize(dtype));
  if (call.wants_counts) distinct.counts = allocate(distinct.count * index_bytes);
  parallel_for(std::ssize(tally), [&](int64_t index) {
    const TallyPiece<Key>& piece = tally[index];
    decode(row.coding, piece.keys.data(), piece.keys.size(),
           element_at(*distinct.values, dtype, ranks[index]));
    if (call.wants_counts) {
      std::ranges::copy(piece.counts, distinct.counts->data<int64_t>() + ranks[index]);
    }
  });
  return distinct;
}

}  // namespace

Distinct unique(const UniqueCall& call) {
  return visit_key(call.input.dtype, [&]<class Key>(Key) { return find_distinct<Key>(call); });
}

}  // namespace strida::cpu
