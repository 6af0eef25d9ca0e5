#pragma once

#include <span>

#include "cpu/region/accumulator.hpp"
#include "cpu/region/lookahead.hpp"
#include "cpu/region/schedule.hpp"
#include "cpu/region/tiling.hpp"

namespace strida::cpu {

/// What the tasks of one run share.
struct TiledRegion {
  const Region& region;
  const Schedule& schedule;
  const Tiling& tiling;
  /// Whether steps may read and write dense memory where it lies, in place of a register.
  bool works_in_place;
  /// Whether stores should go past the caches.
  bool streams;
  /// Among how many map steps to share out the fetching of the next tile; 0 for no fetching.
  int lookahead_steps;

  /// The bytes that hold the partial results of every reduction for one tile of rows.
  int64_t saved_bytes() const;
};

/// Runs a schedule over tiles. It uses its thread's scratch memory, so a thread has one at a time,
/// and it serves for one of the calls below.
class Interpreter {
 public:
  Interpreter(const TiledRegion& work, int64_t row_tile);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  /// Runs every pass over `count` tiles of rows.
  void run_rows(int64_t count);

  // A single pass over long rows is split into parts, whose results are then joined.

  void run_part(int64_t first_tile, int64_t count, std::byte* saved);
  void join_parts(const std::byte* saved, int64_t parts);

 private:
  struct Value {
    const std::byte* data;
    /// What the register was last filled from, so that a broadcast is not copied for every tile.
    int64_t source, box_version;
  };

  void lay_out_scratch();
  void start_rows();
  void run_elements(const Schedule::Phase& phase, int64_t tiles);
  void run_phase(const Schedule::Phase& phase);
  const std::byte* run_step(const Step& step, const Box& box);

  std::byte* register_of(const Step& step) const;
  std::byte* address_of(const Access& access, int width) const;
  std::byte* output_of(const Step& step, const Box& box) const;
  const std::byte* argument(const Step& step, int place) const;
  bool still_holds(const Step& step, int64_t source, const Box& box);

  const std::byte* load(const Step& step, const Box& box);
  void look_ahead(const std::byte* first, int64_t bytes);
  bool try_load_pairs(const Step& even, const Step& odd, const Box& box);
  const std::byte* gather(const Step& step, const Box& box) const;
  const std::byte* spread(const Step& step, const Box& box);
  void accumulate(const Step& step, const Box& box);
  void store(const Step& step, const Box& box) const;
  void store_tile(const Access& access, const std::byte* tile, const Box& box, int width) const;
  void store_pairs(const Step& step, const Box& box) const;

  const TiledRegion& work_;
  const std::vector<Access>& accesses_;
  TileCursor cursor_;
  int64_t row_tile_;
  /// By level, where the registers start and how many elements each has room for.
  std::array<std::byte*, 3> registers_;
  std::array<int64_t, 3> capacities_;
  Value* values_;
  std::span<Accumulator> accumulators_;
  std::byte* spare_;
  int64_t phases_run_ = 0;
  Lookahead lookahead_;
};

}  // namespace strida::cpu
