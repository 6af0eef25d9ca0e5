// Prepares programs for the tile interpreter, and shares out a region's tiles among threads.

#include <algorithm>
#include <optional>

#include "core/layout.hpp"
#include "cpu/kernels.hpp"
#include "cpu/parallel.hpp"
#include "cpu/region/interpreter.hpp"
#include "cpu/share.hpp"

namespace strida::cpu {
namespace {

/// The share of the first-level cache that a tile's registers may take.
constexpr int64_t tile_bytes = 24 << 10;
/// Smaller tiles spend their time between steps.
constexpr int64_t least_tile_elements = 256;
constexpr int64_t most_tile_elements = 4096;
/// The least work, in additions, that pays for a task.
constexpr int64_t task_work = 1 << 17;
constexpr int64_t tasks_per_thread = 8;
/// Long rows are split until there are this many tasks, whatever the number of threads.
constexpr int64_t split_tasks = 128;
/// A part has at least this many tiles, so that joining the parts costs little.
constexpr int64_t least_part_tiles = 8;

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
  needs.has_positions = std::ranges::any_of(schedule.reducers, &Reducer::has_positions);
  return needs;
}

/// Whether one store could overwrite what a load has yet to give to another.
bool may_overwrite_input(const Region& region) {
  const std::vector<Store>& stores = region.program->stores;
  return stores.size() > 1 && std::ranges::any_of(stores, [&](const Store& store) {
           const Buffer* buffer = region.accesses[store.access].buffer;
           return std::ranges::count(region.accesses, buffer, &Access::buffer) > 1;
         });
}

void run_whole_rows(const TiledRegion& work, int64_t tasks) {
  parallel_for(tasks, [&](int64_t task) {
    const Share tiles = share_of(work.tiling.row_tiles, tasks, task);
    Interpreter(work, tiles.first).run_rows(tiles.count);
  });
}

void run_split_rows(const TiledRegion& work, int64_t parts) {
  const Tiling& tiling = work.tiling;
  const BufferRef saved = allocate(tiling.row_tiles * parts * work.saved_bytes());
  const auto saved_by = [&](int64_t task) {
    return saved->data<std::byte>() + task * work.saved_bytes();
  };
  parallel_for(tiling.row_tiles * parts, [&](int64_t task) {
    const Share tiles = share_of(tiling.reduced_tiles, parts, task % parts);
    Interpreter(work, task / parts).run_part(tiles.first, tiles.count, saved_by(task));
  });
  parallel_for(tiling.row_tiles, [&](int64_t tile) {
    Interpreter(work, tile).join_parts(saved_by(tile * parts), parts);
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
  const TiledRegion work{region, keeps_elements ? *prepared.whole_rows : prepared.schedule, tiling,
                         !may_overwrite_input(region)};

  const int64_t worthwhile_tasks =
      region.shape.product() / ceil_div(task_work, work.schedule.cost + 1);
  if (worthwhile_tasks <= 1) return Interpreter(work, 0).run_rows(tiling.row_tiles);
  const int64_t parts = std::min(std::min(worthwhile_tasks, split_tasks) / tiling.row_tiles,
                                 tiling.reduced_tiles / least_part_tiles);
  if (region.program->passes == 1 && parts > 1) return run_split_rows(work, parts);
  run_whole_rows(work,
                 std::min({worthwhile_tasks, tiling.row_tiles, tasks_per_thread * thread_count()}));
}

}  // namespace strida::cpu
