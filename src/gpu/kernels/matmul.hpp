#pragma once

#include <optional>

#include "gpu/kernels/indices.hpp"

// The portable matrix product has two kernels: tiles, where operands are reused enough to stage
// them in group memory, and plain dot products for the rest. Either may cut the depth (the axis
// that is summed) into slices, to fill the device and to keep sums short.

namespace strida::gpu::matrices {

/// An operand. Its element [b, i, d] meets the other's [b, j, d] in output [b, i, j].
struct Factor {
  Binding binding;
  int64_t extent;
  int64_t offset, batch_stride, stride, depth_stride;
};

struct Product {
  DType dtype;
  int64_t batch, depth;
  Factor left;
  std::optional<Factor> right;  ///< Without one, `left` is summed over its depth.

  int64_t rows() const { return left.extent; }
  int64_t columns() const { return right ? right->extent : 1; }
  int64_t outputs() const { return batch * rows() * columns(); }
};

/// A factor as a kernel's arguments.
class FactorReader {
 public:
  FactorReader(Launch& launch, const Factor& factor, DType dtype)
      : memory_(launch.input(factor.binding, dtype)),
        offset_(launch.u32(factor.offset)),
        batch_stride_(launch.u32(factor.batch_stride)),
        stride_(launch.u32(factor.stride)),
        depth_stride_(launch.u32(factor.depth_stride)) {}

  /// Where row `index` of a matrix begins.
  Value start(Value matrix, Value index) const {
    return offset_ + matrix * batch_stride_ + index * stride_;
  }
  Value load(Value start, Value depth) const { return memory_.load(start + depth * depth_stride_); }

 private:
  Memory memory_;
  Value offset_, batch_stride_, stride_, depth_stride_;
};

/// The quotient and the remainder.
inline std::pair<Value, Value> split(Value index, const Divisor& divisor) {
  const Value quotient = divisor.quotient(index);
  return {quotient, index - quotient * divisor.value()};
}

/// As many of the slices wanted as there is room for the partial results of.
int64_t affordable_slices(const Product& product, int64_t wanted, const Abilities& device);

/// Partial results are [output, slice] if `adjacent`, else [slice, output].
struct Slices {
  int64_t count;
  bool adjacent = false;
};

/// Has `write_partials` fill a buffer, and adds its slices up into `output`.
void sum_slices(Runtime& runtime, const Product& product, Slices slices, const Buffer& output,
                const std::function<void(const Buffer&)>& write_partials);

void multiply_by_dots(Runtime& runtime, const Product& product, const Buffer& output);

bool suits_tiles(const Product& product);
void multiply_by_tiles(Runtime& runtime, const Product& product, const Buffer& output);

}  // namespace strida::gpu::matrices
