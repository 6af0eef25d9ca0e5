#pragma once

#include <optional>
#include <vector>

#include "cpu/order/keys.hpp"
#include "cpu/scratch.hpp"

// Counting the distinct keys of a row without sorting it.

namespace strida::cpu {

/// Distinct keys in ascending order, and how often each occurs.
template <class Key>
struct TallyPiece {
  Scratch<Key> keys;
  Scratch<int64_t> counts;
};

/// All the distinct keys of a row, in ascending pieces that threads make separately.
template <class Key>
using Tally = std::vector<TallyPiece<Key>>;

/// For each piece the number of keys before it, and lastly the number in all.
template <class Key>
std::vector<int64_t> first_ranks(const Tally<Key>& tally) {
  std::vector<int64_t> ranks(tally.size() + 1);
  for (size_t piece = 0; piece < tally.size(); ++piece) {
    ranks[piece + 1] = ranks[piece] + tally[piece].keys.size();
  }
  return ranks;
}

// Each of these gives nothing where its table does not suit the row. Otherwise, if `inverse` is
// not null, it receives the rank of each element's key.

/// With a bin for every key in the row's range.
template <class Key>
std::optional<Tally<Key>> tally_densely(KeyRow<Key> row, int64_t workers, int64_t* inverse);

/// With a hash table.
template <class Key>
std::optional<Tally<Key>> tally_by_hashing(KeyRow<Key> row, int64_t workers, int64_t* inverse);

template <class Key>
std::optional<Tally<Key>> tally_in_table(KeyRow<Key> row, int64_t workers,
                                         int64_t* inverse = nullptr) {
  if (auto tally = tally_densely(row, workers, inverse)) return tally;
  return tally_by_hashing(row, workers, inverse);
}

}  // namespace strida::cpu
