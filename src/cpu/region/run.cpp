// Prepares programs for the tile interpreter, and shares out a region's tiles among threads.

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "core/layout.hpp"
#include "cpu/chunks.hpp"
#include "cpu/kernels.hpp"
#include "cpu/parallel.hpp"
#include "cpu/region/interpreter.hpp"

namespace strida::cpu {
namespace {

/// The share of the first-level cache that a tile's registers may take.
constexpr int64_t tile_bytes = 24 << 10;
/// Smaller tiles spend their time between steps.
constexpr int64_t least_tile_elements = 256;
constexpr int64_t most_tile_elements = 6144;
/// The least work, in additions, that pays for a task.
constexpr int64_t task_work = 1 << 17;
constexpr int64_t tasks_per_thread = 8;
/// Long rows are split until there are this many tasks, whatever the number of threads.
constexpr int64_t split_tasks = 128;
/// A part has at least this many tiles, so that joining the parts costs little.
constexpr int64_t least_part_tiles = 8;

/// A larger cache is shared with other programs, or with other groups of cores.
constexpr int64_t least_cache_bytes = 8 << 20;
constexpr int64_t most_cache_bytes = 64 << 20;

struct Prepared {
  Schedule schedule;
  /// With several passes, the schedule for tiles that hold whole rows.
  std::optional<Schedule> whole_rows;
  TileNeeds needs;
};

TileNeeds needs_of(const Program& program, const Schedule& schedule) {
  using Kind = Instruction::Kind;
  const Level top = program.passes > 0 ? Level::element : Level::row;
  TileNeeds needs;
  for (const Instruction& instruction : program.instructions) {
    const bool reads = instruction.kind == Kind::load || instruction.kind == Kind::gather;
    if (reads && instruction.level >= top) {
      needs.streams.push_back(
          {instruction.slot, itemsize(instruction.dtype), instruction.kind == Kind::gather});
    }
  }
  for (const Store& store : program.stores) {
    const int width = itemsize(program.instructions[store.value].dtype);
    if (store.level >= top) needs.streams.push_back({store.access, width, false});
  }
  const int64_t fitting = tile_bytes / std::max(schedule.bytes_at(top), 1);
  needs.elements =
      std::clamp(fitting - fitting % Buffer::alignment, least_tile_elements, most_tile_elements);
  needs.is_lone_reduction = program.instructions.size() == 2 && program.passes == 1;
  needs.has_positions = std::ranges::any_of(schedule.reducers, &Reducer::has_positions);
  return needs;
}

/// Whether a store shares its buffer with a load.
bool updates_input(const Region& region) {
  const std::vector<Store>& stores = region.program->stores;
  const auto buffer_of = [&](const Store& store) { return region.accesses[store.access].buffer; };
  return std::ranges::any_of(stores, [&](const Store& store) {
    return std::ranges::count(region.accesses, buffer_of(store), &Access::buffer) >
           std::ranges::count(stores, buffer_of(store), buffer_of);
  });
}

/// Whether no store can overwrite what a load has yet to give to another.
bool may_work_in_place(const Region& region) {
  return region.program->stores.size() == 1 || !updates_input(region);
}

/// Whether the region reads and writes more than the last-level cache holds.
bool overflows_cache(const Region& region, const TileNeeds& needs) {
  static const int64_t cache_bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), least_cache_bytes, most_cache_bytes);
  int64_t bytes = 0;
  for (const TileNeeds::Stream& stream : needs.streams) {
    bytes += distinct_size({region.shape, region.accesses[stream.access].strides}) * stream.width;
  }
  return bytes > cache_bytes;
}

/// Streaming gains nothing for lines that a load has fetched anyway, or for a small output.
bool pays_to_stream(const Region& region) {
  const Program& program = *region.program;
  int64_t bytes = 0;
  for (const Store& store : program.stores) {
    const int64_t count = store.level == Level::row ? region.rows() : region.shape.product();
    bytes += count * itemsize(program.instructions[store.value].dtype);
  }
  return bytes >= least_cache_bytes && !updates_input(region);
}

/// The map steps of the first pass over a tile, if there are enough to hide its loads behind.
int lookahead_steps(const Schedule& schedule) {
  const Schedule::Phase& phase = schedule.element_phases.empty() ? schedule.row_phases.front()
                                                                 : schedule.element_phases.front();
  const auto maps = static_cast<int>(std::ranges::count(phase, Step::Kind::map, &Step::kind));
  return maps > 1 ? maps : 0;
}

void run_whole_rows(const TiledRegion& work, int64_t tasks) {
  Chunks::at_most(work.tiling.row_tiles, tasks).in_parallel([&](Interval tiles) {
    Interpreter(work, tiles.first).run_rows(tiles.size);
  });
}

void run_split_rows(const TiledRegion& work, const Chunks& parts) {
  const int64_t count = parts.count();
  const BufferRef saved = allocate(work.tiling.row_tiles * count * work.saved_bytes());
  const auto saved_by = [&](int64_t task) {
    return saved->data<std::byte>() + task * work.saved_bytes();
  };
  parallel_for(work.tiling.row_tiles * count, [&](int64_t task) {
    const Interval tiles = parts[task % count];
    Interpreter(work, task / count).run_part(tiles.first, tiles.size, saved_by(task));
  });
  parallel_for(work.tiling.row_tiles, [&](int64_t tile) {
    Interpreter(work, tile).join_parts(saved_by(tile * count), count);
  });
}

}  // namespace

std::shared_ptr<const void> prepare(const Program& program) {
  auto prepared = std::make_shared<Prepared>();
  prepared->schedule = make_schedule(program, false);
  if (program.passes > 1) prepared->whole_rows = make_schedule(program, true);
  prepared->needs = needs_of(program, prepared->whole_rows.value_or(prepared->schedule));
  return prepared;
}

void run(const Region& region) {
  const auto& prepared = *static_cast<const Prepared*>(region.program->prepared.get());
  const Tiling tiling(region, prepared.needs);
  const bool keeps_elements = prepared.whole_rows && tiling.reduced_tiles == 1;
  const Schedule& schedule = keeps_elements ? *prepared.whole_rows : prepared.schedule;
  const int64_t worthwhile_tasks = region.shape.product() / ceil_div(task_work, schedule.cost + 1);
  const bool is_large = worthwhile_tasks > 1 && overflows_cache(region, prepared.needs);
  const TiledRegion work{region,
                         schedule,
                         tiling,
                         may_work_in_place(region),
                         is_large && pays_to_stream(region),
                         worthwhile_tasks > 1 ? lookahead_steps(schedule) : 0};
  if (worthwhile_tasks <= 1) return Interpreter(work, 0).run_rows(tiling.row_tiles);
  const int64_t parts = std::min(std::min(worthwhile_tasks, split_tasks) / tiling.row_tiles,
                                 tiling.reduced_tiles / least_part_tiles);
  if (region.program->passes == 1 && parts > 1) {
    return run_split_rows(work, Chunks::at_most(tiling.reduced_tiles, parts));
  }
  run_whole_rows(work,
                 std::min({worthwhile_tasks, tiling.row_tiles, tasks_per_thread * thread_count()}));
}

}  // namespace strida::cpu
