// A map in which some loads run across the stores. A group reads a tile of each in that load's own
// order into group memory, and then computes the tile in the order of the stores.

#include <algorithm>
#include <bit>

#include "core/layout.hpp"
#include "gpu/kernels/region/frame.hpp"
#include "gpu/kernels/region/launches.hpp"

namespace strida::gpu {
namespace {

constexpr int64_t min_size = 1 << 12;
constexpr int64_t coalesced_bytes = 64;
constexpr int full_side = 64;
/// Small enough that a processor runs its full count of threads.
constexpr int tile_bytes = 10 << 10;
/// With no more store-side elements than this, each is a stream that reads well enough directly.
constexpr int64_t few_streams = 8;
constexpr int word_bytes = 4;

struct Tiling {
  Dims across;  ///< The stores' fastest axes.
  Dims down;    ///< The staged loads' fastest axes.
  Dims batch;
  std::vector<uint16_t> staged;  ///< Load instructions.
  int width = full_side, height = full_side;
  /// Elements in one store: narrow ones go a word at a time.
  int word = 1;
  /// Rows start inside words, so each row's part of the tile shifts back to a word's start.
  bool is_skewed = false;

  int step() const { return is_skewed ? width - word : width; }
  int pitch() const { return width + 1; }  // odd, so that a column falls on distinct banks
};

/// The axes along which a load moves, fastest first, without a short run that it shares with the
/// stores.
Dims crossing_axes(const Region& region, const Access& load, DType dtype) {
  const int last = region.shape.size() - 1;
  Dims axes;
  for (const int64_t axis : axes_by_stride(load.strides)) {
    if (load.strides[axis] != 0 && region.shape[axis] > 1) axes.insert(0, axis);
  }
  if (axes.empty() || load.strides[last] == 0) return {};
  if (axes[0] == last && region.shape[last] * itemsize(dtype) < coalesced_bytes / 2) axes.erase(0);
  if (axes.empty() || std::abs(load.strides[axes[0]]) * itemsize(dtype) >= coalesced_bytes)
    return {};
  return axes[0] == last ? Dims() : axes;
}

void choose_axes(const Region& region, const Dims& load_order, Tiling& tiling) {
  const auto size_of = [&](const Dims& axes) { return permuted(region.shape, axes).product(); };
  const int64_t enough = 4 * full_side;  // so that a ragged last tile wastes little
  int first = region.shape.size();
  while (first - 1 != load_order[0] && size_of(axis_range(first, region.shape.size())) < enough)
    --first;
  tiling.across = axis_range(first, region.shape.size());
  for (const int64_t axis : load_order) {
    if (axis >= first || size_of(tiling.down) >= enough) break;
    tiling.down.insert(0, axis);
  }
  for (int axis = 0; axis < first; ++axis) {
    if (std::ranges::count(tiling.down, axis) == 0) tiling.batch.push_back(axis);
  }
}

void choose_word(const Region& region, Tiling& tiling) {
  const Access& first = region.accesses[region.program->stores[0].access];
  int narrowest = word_bytes;
  for (const Store& store : region.program->stores) {
    const Access& access = region.accesses[store.access];
    if (access.strides != first.strides || access.offset != first.offset) return;
    narrowest = std::min(narrowest, itemsize(region.program->instructions[store.value].dtype));
  }
  if (!is_contiguous(
          {permuted(region.shape, tiling.across), permuted(first.strides, tiling.across)}))
    return;
  tiling.word = word_bytes / narrowest;
  tiling.is_skewed = run_along(region, region.program->stores[0].access, tiling.across,
                               tiling.word) != Run::vector ||
                     permuted(region.shape, tiling.across).product() % tiling.word != 0;
}

std::optional<Tiling> plan_tiling(const Abilities& abilities, const Region& region) {
  if (region.shape.size() < 2 || region.shape.product() < min_size) return {};
  const std::vector<Instruction>& instructions = region.program->instructions;
  Tiling tiling;
  int staged_bytes = 0;
  for (size_t index = 0; index < instructions.size(); ++index) {
    const Instruction& load = instructions[index];
    if (load.kind != Instruction::Kind::load) continue;
    const Dims order = crossing_axes(region, region.accesses[load.slot], load.dtype);
    if (order.empty() || (!tiling.staged.empty() && order[0] != tiling.down.back())) continue;
    const int bytes = std::max(itemsize(load.dtype), word_bytes);
    if (2 * (staged_bytes + bytes) * region_group_size * word_bytes > abilities.group_memory_bytes)
      break;
    if (tiling.staged.empty()) choose_axes(region, order, tiling);
    tiling.staged.push_back(index);
    staged_bytes += bytes;
  }
  const int64_t across = permuted(region.shape, tiling.across).product();
  if (tiling.staged.empty() || across <= few_streams) return {};
  choose_word(region, tiling);

  const auto side_for = [](int64_t extent) {
    return static_cast<int>(
        std::bit_ceil(static_cast<uint64_t>(std::min<int64_t>(extent, full_side))));
  };
  const int budget = std::min(abilities.group_memory_bytes, tile_bytes);
  int elements = abilities.software ? word_bytes * region_group_size : full_side * full_side;
  while (elements > word_bytes * region_group_size && elements * staged_bytes * 9 / 8 > budget)
    elements /= 2;
  tiling.width = side_for(across + (tiling.is_skewed ? 2 * tiling.word : 0));
  tiling.height =
      std::min(side_for(permuted(region.shape, tiling.down).product()), elements / tiling.width);
  if (across > full_side) {
    tiling.width = elements / tiling.height;
  } else {
    tiling.height = std::min(elements / tiling.width, region_group_size);
  }
  return tiling;
}

class TransposeKernel {
 public:
  TransposeKernel(Launch& launch, const Abilities& abilities, const Region& block,
                  const Tiling& tiling)
      : tiling_(tiling),
        arguments_(launch, abilities, block),
        across_(launch, block, tiling.across),
        down_(launch, block, tiling.down),
        batch_(launch, block, tiling.batch),
        columns_(ceil_div(
            permuted(block.shape, tiling.across).product() + (tiling.is_skewed ? tiling.word : 0),
            tiling.step())),
        rows_(ceil_div(permuted(block.shape, tiling.down).product(), tiling.height)),
        tile_columns_(launch, columns_),
        tile_rows_(launch, rows_) {}

  int64_t groups() const {
    return columns_ * rows_ * permuted(arguments_.region.shape, tiling_.batch).product();
  }

  void emit() {
    const Value strip = tile_columns_.quotient(group_index());
    const Value sheet = tile_rows_.quotient(strip);
    // A skewed tile starts a word early, which wraps below 0 in the first column of tiles.
    left_ = (group_index() - strip * tile_columns_.value()) * tiling_.step() -
            (tiling_.is_skewed ? tiling_.word : 0);
    top_ = (strip - sheet * tile_rows_.value()) * tiling_.height;
    sheet_ = {{batch_.place(sheet)}, constant(Type::boolean, true)};
    for (const int load : tiling_.staged)
      tiles_.push_back(stage(arguments_.program.instructions[load]));
    barrier();
    const int threads_across = tiling_.width / tiling_.word;
    const int places = threads_across * tiling_.height;
    const auto compute_at = [&](Value place) {
      compute(place / threads_across, place % threads_across * tiling_.word);
    };
    const int lanes = tiling_.width * tiling_.height / region_group_size;
    if (abilities().software || places < region_group_size ||
        lanes_per_thread(arguments_.program, lanes) < lanes) {
      for_(thread_index(), places, region_group_size, compute_at);
      return;
    }
    for (int first = 0; first < places; first += region_group_size)
      compute_at(thread_index() + first);
  }

 private:
  Memory stage(const Instruction& load) const {
    const Memory tile = group_array(itemsize(load.dtype) >= word_bytes ? load.dtype
                                    : is_signed_integer(load.dtype)    ? int32
                                                                       : uint32,
                                    tiling_.pitch() * tiling_.height);
    const Value row = thread_index() % tiling_.height;
    const Lane in_row = lanes_from(down_, top_ + row, 1, sheet_)[0];
    const int columns_at_once = region_group_size / tiling_.height;
    const Value column = thread_index() / tiling_.height;
    Values loaded;
    for (int first = 0; first < tiling_.width; first += columns_at_once) {
      const Frame frame(arguments_, lanes_from(across_, left_ + column + first, 1, in_row));
      loaded.push_back(arguments_.accesses[load.slot].memory->load(frame.address(load.slot, 0)));
    }
    for (size_t round = 0; round < loaded.size(); ++round) {
      tile.store(row * tiling_.pitch() + column + round * columns_at_once,
                 convert(loaded[round], register_type(tile.dtype())));
    }
    return tile;
  }

  void compute(Value row, Value column) const {
    const std::vector<Store>& stores = arguments_.program.stores;
    Lane in_row = lanes_from(down_, top_ + row, 1, sheet_)[0];
    if (tiling_.is_skewed) {
      in_row.is_valid = in_row.is_valid & (column < tiling_.step());
      const Value row_start = Frame(arguments_, {in_row}).address(stores[0].access, 0);
      column = min(column, tiling_.step() - tiling_.word) + tiling_.word - row_start % tiling_.word;
    }
    std::vector<Lane> lanes;
    for (int lane = 0; lane < tiling_.word; ++lane)
      lanes.push_back(lanes_from(across_, left_ + column + lane, 1, in_row)[0]);
    Frame frame(arguments_, lanes);
    for (size_t index = 0; index < tiles_.size(); ++index) {
      const Type type = register_type(arguments_.program.instructions[tiling_.staged[index]].dtype);
      Values values;
      for (int lane = 0; lane < tiling_.word; ++lane) {
        values.push_back(convert(tiles_[index].load(row * tiling_.pitch() + column + lane), type));
      }
      frame.set(tiling_.staged[index], values);
    }
    for (const Store& store : stores) frame.get(store.value);
    const auto store_words = [&] {
      for (const Store& store : stores) {
        arguments_.accesses[store.access].memory->store_vector(frame.address(store.access, 0),
                                                               frame.get(store.value));
      }
    };
    const auto store_ragged_ends = [&] {
      for (const Store& store : stores) frame.store(store);
    };
    if_(lanes.front().is_valid & lanes.back().is_valid, store_words,
        tiling_.is_skewed ? Block(store_ragged_ends) : Block());
  }

  const Tiling& tiling_;
  const RegionArguments arguments_;
  const AxisGroup across_, down_, batch_;
  const int64_t columns_, rows_;  ///< Of tiles.
  const Divisor tile_columns_, tile_rows_;
  Value left_, top_;
  Lane sheet_;
  std::vector<Memory> tiles_;
};

}  // namespace

bool try_launch_transpose(Runtime& runtime, const Region& block) {
  const std::optional<Tiling> tiling = plan_tiling(runtime.abilities(), block);
  if (!tiling) return false;
  Launch launch(runtime, "transpose", tiling->width, tiling->height, tiling->word,
                tiling->is_skewed, tiling->staged.size());
  launch.specialise({reinterpret_cast<const char*>(tiling->staged.data()),
                     tiling->staged.size() * sizeof(uint16_t)});
  TransposeKernel kernel(launch, runtime.abilities(), block, *tiling);
  launch.run(kernel.groups(), region_group_size, [&] { kernel.emit(); });
  return true;
}

}  // namespace strida::gpu
