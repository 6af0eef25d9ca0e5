#pragma once

#include <cstdint>

// Short rows are sorted side by side, one row to a vector lane, by a network with no branches.

namespace strida::cpu {

inline constexpr int64_t longest_network = 512;

/// The rows that go through a network together: one cache line of keys.
template <class Key>
inline constexpr int64_t network_rows = 64 / sizeof(Key);

/// Whether to use a network on `rows` rows of `length` keys.
template <class Key>
bool choose_network(int64_t rows, int64_t length);

template <class Key>
void sort_by_network(Key* keys, int64_t rows, int64_t length);

/// The most frequent key of each row, the smallest on a tie, and its count.
template <class Key>
void modes_by_network(const Key* keys, int64_t rows, int64_t length, Key* modes, int64_t* counts);

}  // namespace strida::cpu
