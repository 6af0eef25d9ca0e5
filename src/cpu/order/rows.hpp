#pragma once

#include "cpu/chunks.hpp"
#include "cpu/order/networks.hpp"
#include "graph/backend.hpp"

namespace strida::cpu {

/// Spreads rows over the pool. Short rows go to `batch(rows)`, as many at a time as fit a cache
/// and fill the lanes of a network. Others go to `single(row, workers)`, with the number of threads
/// that it should use.
template <class Key, class Batch, class Single>
void spread_rows(const Rows& input, const Batch& batch, const Single& single) {
  constexpr int64_t batch_elements = 4096;
  const int64_t batch_rows = round_up(ceil_div(batch_elements, input.length), network_rows<Key>);
  const bool is_short = input.length <= longest_network;
  const int64_t step = is_short ? batch_rows : 1;
  const int64_t workers = workers_for(input.length, input.count);
  const int64_t task_rows = round_up(ceil_div(elements_per_worker, input.length), step);
  Chunks::of_size(input.count, task_rows).in_parallel([&](Interval rows) {
    for (int64_t row = rows.first; row < rows.end(); row += step) {
      if (is_short && input.count > 1) {
        batch(Interval{row, std::min(step, rows.end() - row)});
      } else {
        single(row, workers);
      }
    }
  });
}

}  // namespace strida::cpu
