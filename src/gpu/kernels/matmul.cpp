#include "gpu/kernels/matmul.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/layout.hpp"
#include "gpu/kernels/kernels.hpp"

namespace strida::gpu::matrices {
namespace {

/// Binds only what the tensor reaches, which may be a small part of a large buffer.
Factor factor_of(const Tensor& tensor, int axis, int depth_axis, const Abilities& device) {
  const int64_t size = itemsize(tensor.dtype);
  const auto [first, last] = reach(tensor.layout);
  const int64_t start = first - first % (device.binding_alignment / size);
  if (last - start > UINT32_MAX) {
    fail<DeviceError>("matmul: expected an operand within 2^32 elements, got {}", last - start);
  }
  const auto& [shape, strides, offset] = tensor.layout;
  return {Binding(*tensor.buffer, start * size, (last + 1 - start) * size),
          shape[axis],
          offset - start,
          strides[0],
          strides[axis],
          strides[depth_axis]};
}

Slices slices_for_dots(const Product& product, const Abilities& device) {
  constexpr int64_t fewest_terms = 8, most_terms = 256, threads_per_processor = 2048;
  const Factor& larger = product.columns() > product.rows() ? *product.right : product.left;
  const int64_t reuse = std::min(product.rows(), product.columns());
  // Where the terms lie side by side, neighbouring threads should read neighbouring terms.
  const int64_t coalescing =
      larger.depth_stride == 1
          ? std::min<int64_t>(device.subgroup_size, product.depth / (fewest_terms * reuse))
          : 1;
  const int64_t filling =
      std::min(ceil_div(device.processors * threads_per_processor, product.outputs()),
               product.depth / (fewest_terms * fewest_terms));
  const int64_t wanted = std::max({coalescing, filling, ceil_div(product.depth, most_terms)});
  return {affordable_slices(product, wanted, device), coalescing > 1};
}

/// Calls `body` as `for_` does, several times in each round so that their loads overlap.
void unrolled_for(Value first, Value last, Value step, const std::function<void(Value)>& body) {
  constexpr int unroll = 4;
  const Variable next(first);
  while_([&] { return next + step * (unroll - 1) < last; },
         [&] {
           for (int turn = 0; turn < unroll; ++turn) body(next + step * turn);
           next += step * unroll;
         });
  for_(next, last, step, body);
}

/// A thread for each slice of each output. The slices take the terms in turn.
void run_dots(Runtime& runtime, const Product& product, Slices slices, const Buffer& destination) {
  constexpr int threads = 256;
  Launch launch(runtime, "matmul_dots", slices.adjacent);
  const Memory sums = launch.output(destination, product.dtype);
  const FactorReader left(launch, product.left, product.dtype);
  std::optional<FactorReader> right;
  if (product.right) right.emplace(launch, *product.right, product.dtype);
  const Divisor inner(launch, slices.adjacent ? slices.count : product.outputs());
  const Divisor rows(launch, product.rows());
  const Divisor columns(launch, product.columns());
  const Value depth = launch.u32(product.depth);
  const Value step = launch.u32(slices.count);
  const Value count = launch.u32(slices.count * product.outputs());
  launch.run(ceil_div(slices.count * product.outputs(), threads), threads, [&] {
    const Value index = global_index();
    if_(index < count, [&] {
      const auto [outer_place, inner_place] = split(index, inner);
      const auto [line, column] = split(slices.adjacent ? outer_place : inner_place, columns);
      const auto [matrix, row] = split(line, rows);
      const Value left_start = left.start(matrix, row);
      const Value right_start = right ? right->start(matrix, column) : 0;
      const Variable sum(register_type(product.dtype), 0);
      unrolled_for(slices.adjacent ? inner_place : outer_place, depth, step, [&](Value term) {
        const Value element = left.load(left_start, term);
        sum = right ? fma(element, right->load(right_start, term), sum) : element + sum;
      });
      sums.store(index, sum);
    });
  });
}

}  // namespace

int64_t affordable_slices(const Product& product, int64_t wanted, const Abilities& device) {
  const int64_t partial_bytes = std::min<int64_t>(256 << 20, device.max_binding_bytes);
  const int64_t most = partial_bytes / (product.outputs() * itemsize(product.dtype));
  return std::max<int64_t>(1, std::min(wanted, most));
}

void sum_slices(Runtime& runtime, const Product& product, Slices slices, const Buffer& output,
                const std::function<void(const Buffer&)>& write_partials) {
  if (slices.count == 1) return write_partials(output);
  const int64_t outputs = product.outputs();
  const BufferRef partials = runtime.allocate(slices.count * outputs * itemsize(product.dtype));
  write_partials(*partials);
  const Factor terms{.binding = *partials,
                     .extent = outputs,
                     .stride = slices.adjacent ? slices.count : 1,
                     .depth_stride = slices.adjacent ? 1 : outputs};
  multiply_by_dots(
      runtime, {.dtype = product.dtype, .batch = 1, .depth = slices.count, .left = terms}, output);
}

void multiply_by_dots(Runtime& runtime, const Product& product, const Buffer& output) {
  const Slices slices = slices_for_dots(product, runtime.abilities());
  sum_slices(runtime, product, slices, output,
             [&](const Buffer& partials) { run_dots(runtime, product, slices, partials); });
}

}  // namespace strida::gpu::matrices

namespace strida::gpu {

void matmul(Runtime& runtime, const MatmulCall& call) {
  using namespace matrices;
  const Shape& shape = call.left.layout.shape;
  const Product product{.dtype = call.left.dtype,
                        .batch = shape[0],
                        .depth = shape[2],
                        .left = factor_of(call.left, 1, 2, runtime.abilities()),
                        .right = factor_of(call.right, 2, 1, runtime.abilities())};
  (suits_tiles(product) ? multiply_by_tiles : multiply_by_dots)(runtime, product, *call.output);
}

}  // namespace strida::gpu
