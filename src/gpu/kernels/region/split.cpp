// Cuts a region into blocks that fit the device's bindings and 32-bit indices, and launches each.

#include <algorithm>

#include "core/layout.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/region/arguments.hpp"
#include "gpu/kernels/region/launches.hpp"

namespace strida::gpu {
namespace {

constexpr int64_t max_block_elements = int64_t{1} << 30;
constexpr int no_axis = -1;

/// How many blocks lie along each axis.
Shape grid_of(const Shape& whole, const Shape& block) {
  Shape grid = whole;
  for (int axis = 0; axis < whole.size(); ++axis) grid[axis] = ceil_div(whole[axis], block[axis]);
  return grid;
}

int first_divisible_axis(const Shape& shape, int end) {
  const auto axis =
      std::find_if(shape.begin(), shape.begin() + end, [](int64_t extent) { return extent > 1; }) -
      shape.begin();
  return axis < end ? static_cast<int>(axis) : no_axis;
}

/// An axis along which the block is too long. Half a binding is the bound, so that neighbouring
/// loads can share one.
int oversized_axis(const Abilities& abilities, const Region& whole, const Region& block) {
  const std::vector<AccessRole> roles = access_roles(block);
  for (size_t index = 0; index < roles.size(); ++index) {
    const Access& access = block.accesses[index];
    const DType dtype = roles[index].dtype;
    if (access.buffer != nullptr && fits_one_binding(abilities, *access.buffer, dtype)) continue;
    const int64_t allowed =
        access.buffer != nullptr
            ? std::min(abilities.max_binding_bytes / 2 / itemsize(dtype), max_block_elements)
            : INT32_MAX;
    const auto [first, last] = reach(block.shape, access.strides, 0);
    if (last - first < allowed) continue;
    Dims spans = access.strides;
    for (int axis = 0; axis < spans.size(); ++axis) spans[axis] *= block.shape[axis] - 1;
    return static_cast<int>(axes_by_stride(spans)[0]);
  }
  if (block.shape.product() > max_block_elements)
    return first_divisible_axis(block.shape, block.shape.size());
  const Shape grid = grid_of(whole.shape, block.shape);
  const int64_t blocks_in_row = grid.slice(block.row_rank, grid.size()).product();
  const bool needs_fewer_rows =
      block.program->passes == 1 &&
      reduction_scratch_bytes(abilities, block, blocks_in_row) >
          std::min<int64_t>(abilities.max_binding_bytes / 2, max_block_elements);
  return needs_fewer_rows ? first_divisible_axis(block.shape, block.row_rank) : no_axis;
}

/// Block `index` of the grid, counted in C order.
Region block_at(const Region& whole, const Shape& block_shape, const Shape& grid, int64_t index) {
  Region block = whole;
  for (int axis = grid.size() - 1; axis >= 0; --axis) {
    const int64_t start = index % grid[axis] * block_shape[axis];
    index /= grid[axis];
    block.shape[axis] = std::min(block_shape[axis], whole.shape[axis] - start);
    for (Access& access : block.accesses) access.offset += start * access.strides[axis];
  }
  return block;
}

void launch_row_of_blocks(Runtime& runtime, std::span<const Region> blocks) {
  if (blocks.front().program->passes > 0) {
    launch_reduction(runtime, blocks);
  } else if (!try_launch_transpose(runtime, blocks.front())) {
    launch_map(runtime, blocks.front());
  }
}

}  // namespace

void run(Runtime& runtime, const Region& region) {
  if (oversized_axis(runtime.abilities(), region, region) == no_axis) {
    launch_row_of_blocks(runtime, {&region, 1});
    return;
  }
  Region model = region;
  for (int axis = 0; (axis = oversized_axis(runtime.abilities(), region, model)) != no_axis;) {
    // Long axes are cut at multiples of the alignment, which keeps vector accesses possible.
    int64_t& extent = model.shape[axis];
    extent = round_up(ceil_div(extent, 2), extent > 4 * Buffer::alignment ? Buffer::alignment : 1);
  }
  const Shape grid = grid_of(region.shape, model.shape);
  const int64_t blocks_in_row = grid.slice(region.row_rank, grid.size()).product();
  for (int64_t first = 0; first < grid.product(); first += blocks_in_row) {
    std::vector<Region> blocks;
    for (int64_t index = first; index < first + blocks_in_row; ++index)
      blocks.push_back(block_at(region, model.shape, grid, index));
    launch_row_of_blocks(runtime, blocks);
  }
}

}  // namespace strida::gpu
