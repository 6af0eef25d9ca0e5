// Shares out a scan among threads. The shares depend on the shape alone, and so does the rounding.

#include <algorithm>

#include "core/layout.hpp"
#include "cpu/kernels.hpp"
#include "cpu/parallel.hpp"
#include "cpu/scan_loops.hpp"
#include "cpu/share.hpp"

namespace strida::cpu {
namespace {

constexpr int64_t task_elements = 1 << 16;
/// With fewer independent strips than this, a scan is also cut along its length.
constexpr int64_t enough_strips = 8;
constexpr int64_t most_cut_tasks = 64;
/// Narrower strips would defeat the processor's prefetching.
constexpr int64_t least_strip_width = 512;
constexpr int64_t total_bytes = sizeof(uint64_t);

/// A scan cut into strips of columns, which are independent.
class Strips {
 public:
  explicit Strips(const ScanCall& call)
      : call_(call),
        loop_(find_scan_loop(call.reduction, call.dtype)),
        width_(std::clamp(
            round_up(ceil_div(call.inner * call.outer, enough_strips), Buffer::alignment),
            least_strip_width, ScanBlock::width_limit)),
        across_(ceil_div(call.inner, width_)) {}

  int64_t count() const { return call_.outer * across_; }

  void scan_whole(int64_t tasks) const {
    const int64_t groups = std::min(call_.outer, ceil_div(tasks, across_));
    const int64_t blocks = groups * across_;
    tasks = std::min(tasks, blocks);
    parallel_for(tasks, [&](int64_t task) {
      const auto [first, count] = share_of(blocks, tasks, task);
      for (int64_t block = first; block < first + count; ++block) {
        loop_(block_of(share_of(call_.outer, groups, block / across_), {0, call_.length},
                       block % across_));
      }
    });
  }

  /// Totals each part of each strip, then scans each part from the totals before it.
  void scan_in_parts(int64_t parts) const {
    const int64_t strip_bytes = parts * width_ * total_bytes;
    const BufferRef totals = allocate(count() * strip_bytes);
    const auto part_of = [&](int64_t task) {
      const int64_t strip = task / parts;
      ScanBlock block = block_of({strip / across_, 1}, share_of(call_.length, parts, task % parts),
                                 strip % across_);
      block.totals = totals->data<std::byte>() + strip * strip_bytes;
      block.earlier = task % parts;
      return block;
    };
    parallel_for(count() * parts, [&](int64_t task) {
      ScanBlock block = part_of(task);
      block.output = nullptr;
      if (block.earlier + 1 < parts) loop_(block);
    });
    parallel_for(count() * parts, [&](int64_t task) { loop_(part_of(task)); });
  }

 private:
  ScanBlock block_of(Share outer, Share steps, int64_t strip) const {
    const int64_t column = strip * width_;
    const int64_t offset =
        ((outer.first * call_.length + steps.first) * call_.inner + column) * itemsize(call_.dtype);
    return {.input = call_.input->data<std::byte>() + offset,
            .output = call_.output->data<std::byte>() + offset,
            .count = outer.count,
            .length = steps.count,
            .width = std::min(width_, call_.inner - column),
            .pitch = call_.inner};
  }

  const ScanCall& call_;
  ScanLoop loop_;
  int64_t width_;
  int64_t across_;
};

}  // namespace

void scan(const ScanCall& call) {
  const Strips strips(call);
  const int64_t tasks = ceil_div(call.outer * call.length * call.inner, task_elements);
  // The product of a part can overflow where no running product does, as after a zero.
  const bool may_cut = call.reduction == Reduction::sum || !is_floating(call.dtype);
  const int64_t parts = std::min(std::min(tasks, most_cut_tasks) / strips.count(), call.length);
  if (may_cut && strips.count() < enough_strips && parts > 2) return strips.scan_in_parts(parts);
  strips.scan_whole(tasks);
}

}  // namespace strida::cpu
