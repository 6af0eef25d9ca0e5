#pragma once

#include <cstdint>

// Sorting on one thread, of rows that lie end to end.

namespace strida::cpu {

template <class Key>
void sort_keys(Key* keys, int64_t rows, int64_t length);

/// For each row, the positions in it that sort it stably.
template <class Key>
void order_keys(const Key* keys, int64_t rows, int64_t length, int64_t* positions);

/// Arranges `payloads` as a stable sort would arrange the `keys` beside them.
template <class Key>
void reorder_by_keys(const Key* keys, int64_t count, int64_t* payloads);

}  // namespace strida::cpu
