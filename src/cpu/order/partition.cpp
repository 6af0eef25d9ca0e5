#include "cpu/order/partition.hpp"

#include <bit>

#include "cpu/order/sample.hpp"

namespace strida::cpu {
namespace {

constexpr int64_t ideal_part_size = 8 << 10;
/// Each part is a stream of writes, and more than this many thrash the cache.
constexpr int64_t most_parts = 512;
constexpr int64_t fewest_parts = 16;
constexpr int64_t samples_per_part = 16;
/// The table of cells is small beside the row, and stays in the second-level cache.
constexpr int64_t elements_per_cell = 8;
constexpr int64_t most_cells = 1 << 16;

}  // namespace

template <class Key>
Partition<Key>::Partition(KeyRow<Key> row, int64_t workers)
    : row_(row), chunks_(Chunks::at_most(row.size, workers)) {
  const int64_t wanted = std::clamp(row.size / ideal_part_size, fewest_parts, most_parts);
  const Scratch<Key> sample = sorted_sample_of(row, wanted * samples_per_part);

  // Outliers would stretch the cells, so the outer half of each end part is left out.
  const int64_t trimmed = sample.size() / wanted / 2;
  const KeyRange<Key> range{sample[trimmed], sample[sample.size() - 1 - trimmed]};
  const auto cells =
      static_cast<uint64_t>(std::clamp(row.size / elements_per_cell, wanted, most_cells));
  cells_ = {range, static_cast<int>(std::bit_width(range.spread() / cells))};

  const int64_t parts = join_cells(sample, ceil_div(sample.size(), wanted));
  placement_ = Placement(chunks_.count(), parts, [&](int64_t chunk, int64_t* sizes) {
    row.for_each(chunks_[chunk], [sizes, cells = cells_, parts = part_of_cell_.data()](
                                     Key key, int64_t) { ++sizes[parts[cells.of(key)]]; });
  });
}

template <class Key>
int64_t Partition<Key>::join_cells(const Scratch<Key>& sample, int64_t quota) {
  part_of_cell_ = Scratch<uint16_t>(cells_.of(cells_.range.high) + 1);
  uint16_t* unassigned = part_of_cell_.begin();
  uint16_t part = 0;
  int64_t filled = 0;
  for (int64_t first = 0, end = 0; first < sample.size(); first = end) {
    const int64_t cell = cells_.of(sample[first]);
    while (end < sample.size() && cells_.of(sample[end]) == cell) ++end;
    // A crowded cell starts a part of its own, which is then often all one key.
    if (filled >= quota || (filled > 0 && end - first >= quota)) {
      std::fill(unassigned, &part_of_cell_[cell], part++);
      unassigned = &part_of_cell_[cell];
      filled = 0;
    }
    filled += end - first;
  }
  std::fill(unassigned, part_of_cell_.end(), part);
  return part + 1;
}

template class Partition<int32_t>;
template class Partition<int64_t>;

}  // namespace strida::cpu
