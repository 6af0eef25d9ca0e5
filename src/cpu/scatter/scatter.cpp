#include <bit>
#include <limits>
#include <vector>

#include "core/settings.hpp"
#include "cpu/kernels.hpp"
#include "cpu/order/sample.hpp"
#include "cpu/placement.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/scatter/combiner.hpp"
#include "cpu/scratch.hpp"

// No two threads ever write one element, so there are no atomics, and for a given number of threads
// every result repeats exactly.

namespace strida::cpu {
namespace {

/// Beyond these, most updates miss the last-level cache, and dealing them into blocks is faster.
constexpr int64_t largest_bin_bytes = 16 << 20;
constexpr int64_t largest_cached_target_bytes = 8 << 20;

/// Starts all of a tile's cache misses at once, if the array of `width`-byte elements is large.
void prefetch_destinations(const ScatterJob& job, const void* array, int64_t width,
                           const UpdateTile& tile) {
  constexpr int64_t near_cache_bytes = 512 << 10;
  if (job.moves_rows() || job.target_size() * width <= near_cache_bytes) return;
  for (int64_t k = 0; k < tile.size; ++k) prefetch(array, tile.destinations[k] * width);
}

/// Each of `workers` threads reads the indices, and applies the updates in its share of the target.
void scatter_directly(const ScatterJob& job, const Combiner& combiner, int64_t workers) {
  parallel_for(workers, [&](int64_t share) {
    walk_updates(job, ScatterShare::of(job, share, workers), [&](const UpdateTile& tile) {
      prefetch_destinations(job, job.target, job.updates.width, tile);
      combiner.update(job.target, tile);
    });
  });
}

/// How many copies of its bins a stretch of the updates should use.
int64_t bin_copies(const ScatterJob& stretch, const Combiner& combiner) {
  constexpr int64_t most_copied_bins = 1024;
  constexpr int64_t updates_per_copied_bin = 64;
  const int64_t limit = std::min(most_copied_bins, stretch.update_count() / updates_per_copied_bin);
  const bool helps = !stretch.moves_rows() && stretch.target_size() <= limit;
  return helps && combiner.traits().may_reorder ? Combiner::ways : 1;
}

/// Each stretch of the updates goes to bins of its own, and these are joined in order.
void scatter_through_bins(const ScatterJob& job, const Combiner& combiner, int64_t sets,
                          int64_t workers) {
  const Chunks stretches = Chunks::at_most(job.count, sets);
  const int64_t shares = std::max<int64_t>(workers / stretches.count(), 1);
  const int64_t copies = bin_copies(job.stretch(stretches[0]), combiner);
  const int64_t tables = stretches.count() * copies;
  const int64_t bin_bytes = combiner.traits().bin_bytes;
  // The gap keeps threads off each other's cache lines.
  const int64_t stride = job.target_size() + (tables > 1 ? Buffer::alignment : 0);
  const Scratch<std::byte> memory(tables * stride * bin_bytes);
  const auto bin = [&](int64_t table, int64_t index) {
    return &memory[(table * stride + index) * bin_bytes];
  };

  parallel_for(stretches.count(), [&](int64_t set) {
    Chunks::at_most(copies * stride, shares).in_parallel([&](Interval bins) {
      combiner.clear_bins(bin(set * copies, bins.first), bins.size);
    });
    parallel_for(shares, [&](int64_t share) {
      walk_updates(job.stretch(stretches[set]), ScatterShare::of(job, share, shares),
                   [&](const UpdateTile& tile) {
                     prefetch_destinations(job, bin(set * copies, 0), bin_bytes, tile);
                     combiner.update_bins(bin(set * copies, 0), copies > 1 ? stride : 0, tile);
                   });
    });
  });
  Chunks::of_size(job.target_size(), elements_per_worker).in_parallel([&](Interval bins) {
    for (int64_t table = 1; table < tables; ++table) {
      combiner.merge_bins(bin(0, bins.first), bin(table, bins.first), bins.size);
    }
    combiner.apply_bins(job.target + bins.first * job.updates.width, bin(0, bins.first), bins.size);
  });
}

/// Calls `visitor(destination, source)` for each update of a tile of single elements.
template <class Visitor>
void for_each_update(const UpdateTile tile, const Visitor visitor) {
  for (int64_t k = 0; k < tile.size; ++k) {
    visitor(tile.destinations[k], tile.sources[k]);
  }
}

/// Deals the updates out by their block of the target, then finishes each block within a cache.
template <class Word>
void scatter_by_blocks(const ScatterJob& job, const Combiner& combiner, int64_t workers) {
  constexpr int64_t most_blocks = 512;
  constexpr int64_t fewest_blocks = 8;
  constexpr int64_t ideal_block = 16 << 10;
  const int64_t size = job.target_size();
  const int64_t blocks = std::clamp(size / ideal_block, fewest_blocks * workers,
                                    std::max(most_blocks, fewest_blocks * workers));
  const int shift = std::bit_width(static_cast<uint64_t>((size - 1) / blocks));
  const int64_t block_size = int64_t{1} << shift;

  const Chunks stretches = Chunks::at_most(job.count, workers);
  const auto walk = [&](int64_t stretch, const TileVisitor& visit) {
    walk_updates(job.stretch(stretches[stretch]), ScatterShare::of(job), visit);
  };
  const Placement placement(
      stretches.count(), ceil_div(size, block_size), [&](int64_t stretch, int64_t* sizes) {
        walk(stretch, [&](const UpdateTile& tile) {
          for_each_update(tile,
                          [=](int64_t destination, int64_t) { ++sizes[destination >> shift]; });
        });
      });
  const Scratch<DealtUpdate<Word>> dealt(placement.size());
  placement.deal_chunks([&](int64_t stretch, int64_t* next) {
    walk(stretch, [&](const UpdateTile& tile) {
      for_each_update(tile,
                      [=, dealt = dealt.data(), updates = static_cast<const Word*>(tile.updates)](
                          int64_t to, int64_t from) {
                        write_stream(dealt + next[to >> shift]++,
                                     {static_cast<uint32_t>(to & (block_size - 1)), updates[from]});
                      });
    });
  });
  placement.for_each_part([&](int64_t block, Interval part) {
    combiner.update_block(job.target + block * block_size * sizeof(Word),
                          std::min(block_size, size - block * block_size), &dealt[part.first],
                          part.size);
  });
}

/// Whether some row of the target may take too many updates to apply directly. Rows share
/// counters, so the answer errs only towards yes.
bool may_have_hot_row(const ScatterJob& job) {
  constexpr int64_t indices_per_counter = 16;
  const int bits = std::bit_width<uint64_t>(job.outer * job.count / indices_per_counter);
  const int shift = std::numeric_limits<uint64_t>::digits - bits;
  std::vector<int64_t> hits(size_t{1} << bits);
  walk_updates(job, ScatterShare::of(job), [&](const UpdateTile& tile) {
    for_each_update(tile, [&](int64_t to, int64_t) { ++hits[(to * golden_multiplier) >> shift]; });
  });
  return std::ranges::max(hits) > Combiner::most_direct_updates;
}

/// Whether applying the updates directly could lose accuracy.
bool may_drift(const ScatterJob& job, const Combiner& combiner) {
  return combiner.traits().drifts && job.count > Combiner::most_direct_updates;
}

/// Whether threads can take shares of the target without each checking an index for every update.
bool shares_cheaply(const ScatterJob& job, int64_t workers) {
  return workers == 1 || job.moves_rows() || job.splits_into_strips(workers);
}

/// The sets of bins that repay clearing and merging, which is 0 where bins do not pay.
int64_t useful_bin_sets(const ScatterJob& job, const Combiner& combiner, int64_t workers) {
  constexpr int64_t most_shares_of_a_set = 3;
  const int64_t sets = std::min(workers, job.count / job.extent);
  if (job.moves_rows()) return sets > 1 ? sets : 0;
  const int64_t bytes = job.target_size() * combiner.traits().bin_bytes;
  if (bytes > largest_bin_bytes) return 0;
  // A single set adds no parallelism, only accuracy.
  const bool needs_one = may_drift(job, combiner) && bytes <= largest_cached_target_bytes;
  if (shares_cheaply(job, workers)) return sets > 0 && needs_one ? 1 : 0;
  return (sets > 1 || needs_one) && sets * most_shares_of_a_set >= workers ? sets : 0;
}

bool blocks_pay(const ScatterJob& job, const Combiner& combiner, int64_t workers) {
  constexpr int64_t most_index_readers = 2;
  if (may_drift(job, combiner)) return true;
  if (shares_cheaply(job, workers)) return false;
  return workers > most_index_readers ||
         job.target_size() * job.updates.width > largest_cached_target_bytes;
}

void scatter_slabs(const ScatterJob& job, const Combiner& combiner, int64_t workers) {
  const int64_t sets = useful_bin_sets(job, combiner, workers);
  if (combiner.traits().may_regroup && choose(Strategy::dense, sets > 0)) {
    scatter_through_bins(job, combiner, std::max<int64_t>(sets, 1), workers);
  } else if (!job.moves_rows() && choose(Strategy::partition, blocks_pay(job, combiner, workers))) {
    visit_width(static_cast<int>(job.updates.width),
                [&]<class Word>(Word) { scatter_by_blocks<Word>(job, combiner, workers); });
  } else if (may_drift(job, combiner) && (!job.moves_rows() || may_have_hot_row(job))) {
    scatter_through_bins(job, combiner, 1, workers);
  } else {
    scatter_directly(job, combiner, workers);
  }
}

}  // namespace

void scatter(const ScatterCall& call) {
  const ScatterJob job(call);
  const Combiner& combiner = Combiner::of(call.reduction, call.target.dtype);
  const int64_t slab_updates = job.count * job.inner;
  const int64_t workers = workers_for(slab_updates, job.outer);
  Chunks::of_size(job.outer, 2 * elements_per_worker / slab_updates)
      .in_parallel([&](Interval slabs) { scatter_slabs(job.slabs(slabs), combiner, workers); });
}

}  // namespace strida::cpu
