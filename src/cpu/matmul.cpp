// Shares out matrix products among the pool's threads, each of which runs BLAS on its own block.

#include <algorithm>
#include <numeric>

#include "core/layout.hpp"
#include "cpu/blas.hpp"
#include "cpu/kernels.hpp"
#include "cpu/map_loops.hpp"
#include "cpu/parallel.hpp"
#include "cpu/scratch.hpp"
#include "cpu/small_matmul.hpp"

namespace strida::cpu {
namespace {

/// The least work, in multiplications, that pays for a task.
constexpr double task_work = 1 << 20;
/// Moving an element, and starting a product, take about as long as this many multiplications.
constexpr double element_work = 8;
constexpr double product_work = 256;
constexpr int64_t tasks_per_thread = 8;
/// Beyond a few rows, our own loop beats BLAS only if the right operand has at most this size.
constexpr int64_t thin_operand = 128;
/// A product with at most this many outputs is cut along its depth, into layers at least so deep.
constexpr int64_t few_outputs = 1 << 14;
constexpr int64_t least_layer_depth = 4096;
constexpr int64_t most_layers = 128;

/// On the calling thread.
template <class T>
void multiply(const Products<T>& products) {
  const Product<T>& shape = products.first;
  const bool fits = std::max(shape.columns(), shape.depth()) <= small_extent;
  if (fits && (shape.rows() <= small_extent || shape.columns() * shape.depth() <= thin_operand)) {
    return small_multiply(products);
  }
  for (int64_t index = 0; index < products.count; ++index) blas_multiply(products[index]);
}

template <class T>
int64_t worthwhile_tasks(const Products<T>& products) {
  const Product<T>& shape = products.first;
  const auto depth = static_cast<double>(shape.depth());
  const auto outputs = static_cast<double>(products.outputs());
  const double moved = outputs + depth * static_cast<double>(shape.rows() + shape.columns());
  const double work = outputs * depth + moved * element_work + product_work;
  return static_cast<int64_t>(
      std::max(1.0, static_cast<double>(products.count) * work / task_work));
}

/// How many of `blocks` go down an output, so that each is as square as can be.
int64_t blocks_down(int64_t blocks, int64_t rows, int64_t columns) {
  const auto perimeter = [&](int64_t down) {
    return ceil_div(rows, down) + ceil_div(columns, blocks / down);
  };
  int64_t best = blocks;
  for (int64_t down = 1; down < blocks; ++down) {
    if (blocks % down == 0 && perimeter(down) < perimeter(best)) best = down;
  }
  return best;
}

template <class T>
void multiply_in_blocks(const Products<T>& products, int64_t most_blocks) {
  const Product<T>& shape = products.first;
  const int64_t down = blocks_down(most_blocks, shape.rows(), shape.columns());
  const Chunks rows = Chunks::at_most(shape.rows(), down);
  const Chunks columns = Chunks::at_most(shape.columns(), most_blocks / down);
  const int64_t blocks = rows.count() * columns.count();
  parallel_for(products.count * blocks, [&](int64_t task) {
    multiply<T>({products[task / blocks].block(
        rows[task % rows.count()], columns[task % blocks / rows.count()], {0, shape.depth()})});
  });
}

/// Multiplies each layer of the depth separately, then adds the layers pairwise.
template <class T>
void multiply_in_layers(const Products<T>& products, const Chunks& layers) {
  const int64_t size = products.count * products.outputs();
  const Scratch<T> partials(layers.count() * size);
  parallel_for(layers.count() * products.count, [&](int64_t task) {
    const Product<T> whole = products[task % products.count];
    Product<T> layer =
        whole.block({0, whole.rows()}, {0, whole.columns()}, layers[task / products.count]);
    layer.output.data = &partials[task * products.outputs()];
    multiply<T>({layer});
  });
  const MapLoop add = find_map_loop(Op::add, dtype_of<T>, dtype_of<T>);
  for (int64_t left = layers.count(); left > 1; left -= left / 2) {
    add(left == 2 ? products.first.output.data : partials.data(), partials.data(),
        &partials[(left - left / 2) * size], nullptr, left / 2 * size);
  }
}

template <class T>
void multiply_in_parallel(const Products<T>& products) {
  const int64_t worthwhile = worthwhile_tasks(products);
  if (worthwhile == 1) return multiply(products);
  const int64_t depth = products.first.depth();
  const int64_t layers =
      std::min(std::min(worthwhile, most_layers) / products.count, depth / least_layer_depth);
  if (layers > 1 && products.outputs() <= few_outputs) {
    return multiply_in_layers(products, Chunks::at_most(depth, layers));
  }
  const int64_t threads = thread_count();
  const int64_t tasks = std::min(worthwhile, tasks_per_thread * threads);
  if (products.count >= tasks) {
    return Chunks::at_most(products.count, tasks).in_parallel([&](Interval some) {
      multiply(products.slice(some));
    });
  }
  // Each block packs its operands anew, so there are only as many as keep all threads busy.
  multiply_in_blocks(products, std::min(ceil_div(tasks, products.count),
                                        threads / std::gcd(products.count, threads)));
}

template <class T>
Matrix<const T> first_matrix(const Tensor& tensor) {
  const auto& [shape, strides, offset] = tensor.layout;
  return {tensor.buffer->data<T>() + offset, shape[1], shape[2], strides[1], strides[2]};
}

template <class T>
Products<T> products_of(const MatmulCall& call) {
  const Matrix<const T> left = first_matrix<T>(call.left);
  const Matrix<const T> right = first_matrix<T>(call.right);
  const Matrix<T> output{call.output->data<T>(), left.rows, right.columns, right.columns, 1};
  return {{left, right, output},
          call.left.layout.shape[0],
          call.left.layout.strides[0],
          call.right.layout.strides[0]};
}

}  // namespace

void matmul(const MatmulCall& call) {
  if (call.left.dtype == float32) {
    multiply_in_parallel(products_of<float>(call));
  } else {
    multiply_in_parallel(products_of<double>(call));
  }
}

}  // namespace strida::cpu
