#include "cpu/scatter/job.hpp"

#include "cpu/order/keys.hpp"

namespace strida::cpu {
namespace {

/// Threads that write narrower strips of columns fight over cache lines.
constexpr int64_t narrowest_strip = 64;
/// Whole rows are so cheap to share out by index that strips must be wider to compete.
constexpr int64_t narrowest_strip_of_rows = 512;

ScatterOperand operand_of(const Tensor& tensor) {
  const Dims& strides = tensor.layout.strides;
  return {element_at(*tensor.buffer, tensor.dtype, tensor.layout.offset), itemsize(tensor.dtype),
          strides[0], strides[1], strides[2]};
}

}  // namespace

ScatterJob::ScatterJob(const ScatterCall& call)
    : target(call.target.buffer->data<std::byte>()),
      outer(call.target.layout.shape[0]),
      extent(call.target.layout.shape[1]),
      inner(call.target.layout.shape[2]),
      count(call.indices.layout.shape[1]),
      indices(operand_of(call.indices)),
      updates(operand_of(call.updates)),
      fault(call.fault) {}

bool ScatterJob::splits_into_strips(int64_t strips) const {
  return inner >= strips * (moves_rows() ? narrowest_strip_of_rows : narrowest_strip);
}

ScatterJob ScatterJob::slabs(Interval kept) const {
  ScatterJob part = *this;
  part.outer = kept.size;
  part.target += kept.first * extent * inner * updates.width;
  part.indices.data += kept.first * indices.outer_stride * indices.width;
  part.updates.data += kept.first * updates.outer_stride * updates.width;
  return part;
}

ScatterJob ScatterJob::stretch(Interval kept) const {
  ScatterJob part = *this;
  part.count = kept.size;
  part.indices.data += kept.first * indices.count_stride * indices.width;
  part.updates.data += kept.first * updates.count_stride * updates.width;
  return part;
}

ScatterShare ScatterShare::of(const ScatterJob& job, int64_t share, int64_t count) {
  const auto portion = [&](int64_t total) {
    const int64_t first = total * share / count;
    return Interval{first, total * (share + 1) / count - first};
  };
  if (job.splits_into_strips(count)) return {{0, job.extent}, portion(job.inner)};
  return {portion(job.extent), {0, job.inner}};
}

}  // namespace strida::cpu
