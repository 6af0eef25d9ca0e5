// Shares out a scan among threads. The shares depend on the shape alone, and so does the rounding.

#include <algorithm>

#include "cpu/chunks.hpp"
#include "cpu/kernels.hpp"
#include "cpu/scan_loops.hpp"
#include "cpu/scratch.hpp"

namespace strida::cpu {
namespace {

constexpr int64_t task_elements = 1 << 16;
/// With fewer independent strips of columns than this, a scan is also cut along its length.
constexpr int64_t enough_strips = 8;
constexpr int64_t most_cut_tasks = 64;
/// Shorter parts would spend their time on the totals of those before them.
constexpr int64_t least_part_length = 128;

ScanBlock block_of(const ScanCall& call, Interval outer, Interval steps, Interval columns) {
  const int64_t first = (outer.first * call.length + steps.first) * call.inner + columns.first;
  return {.input = call.input->data<std::byte>() + first * itemsize(call.dtype),
          .output = call.output->data<std::byte>() + first * itemsize(call.dtype),
          .count = outer.size,
          .length = steps.size,
          .width = columns.size,
          .pitch = call.inner};
}

void scan_whole(const ScanCall& call, const Chunks& strips, int64_t tasks) {
  const ScanLoops loops = find_scan_loops(call.reduction, call.dtype);
  const int64_t across = strips.count();
  const Chunks groups = Chunks::at_most(call.outer, ceil_div(tasks, across));
  Chunks::at_most(groups.count() * across, tasks).in_parallel([&](Interval blocks) {
    for (int64_t block = blocks.first; block < blocks.end(); ++block) {
      loops.scan(block_of(call, groups[block / across], {0, call.length}, strips[block % across]));
    }
  });
}

/// Totals each part of each strip, then scans each part from the totals before it.
void scan_in_parts(const ScanCall& call, const Chunks& strips, const Chunks& parts) {
  const ScanLoops loops = find_scan_loops(call.reduction, call.dtype);
  const int64_t tasks = call.outer * strips.count() * parts.count();
  const int64_t width = strips[0].size;
  const Scratch<uint64_t> totals(tasks * width);
  const auto part_of = [&](int64_t task) {
    const int64_t strip = task / parts.count();
    const int64_t part = task % parts.count();
    ScanBlock block =
        block_of(call, {strip / strips.count(), 1}, parts[part], strips[strip % strips.count()]);
    block.totals = &totals[(task - part) * width];
    block.earlier = part;
    return block;
  };
  parallel_for(tasks, [&](int64_t task) {
    if ((task + 1) % parts.count() != 0) loops.total(part_of(task));
  });
  parallel_for(tasks, [&](int64_t task) { loops.scan(part_of(task)); });
}

}  // namespace

void scan(const ScanCall& call) {
  const Chunks strips = Chunks::at_most(call.inner, ceil_div(call.inner, ScanBlock::width_limit));
  const int64_t independent = call.outer * strips.count();
  const int64_t tasks = ceil_div(call.outer * call.length * call.inner, task_elements);
  const int64_t parts =
      std::min(std::min(tasks, most_cut_tasks) / independent, call.length / least_part_length);
  // The product of a part can overflow where no running product does, as after a zero.
  const bool may_cut = call.reduction == Reduction::sum || !is_floating(call.dtype);
  if (may_cut && independent < enough_strips && parts > 2) {
    return scan_in_parts(call, strips, Chunks::at_most(call.length, parts));
  }
  scan_whole(call, strips, tasks);
}

}  // namespace strida::cpu
