// Shares out matrix products among the pool's threads, each of which runs BLAS on its own block.

#include <algorithm>
#include <numeric>

#include "core/layout.hpp"
#include "cpu/blas.hpp"
#include "cpu/kernels.hpp"
#include "cpu/map_loops.hpp"
#include "cpu/parallel.hpp"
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

template <class T>
void multiply(const Product<T>& product) {
  const bool fits = std::max(product.columns(), product.depth()) <= small_extent;
  if (fits &&
      (product.rows() <= small_extent || product.columns() * product.depth() <= thin_operand)) {
    small_multiply(product);
  } else {
    blas_multiply(product);
  }
}

template <class T>
Matrix<const T> first_matrix(const Tensor& tensor) {
  const auto& [shape, strides, offset] = tensor.layout;
  return {tensor.buffer->data<T>() + offset, shape[1], shape[2], strides[1], strides[2]};
}

template <class T>
class Batch {
 public:
  explicit Batch(const MatmulCall& call)
      : count_(call.left.layout.shape[0]),
        left_step_(call.left.layout.strides[0]),
        right_step_(call.right.layout.strides[0]),
        first_{first_matrix<T>(call.left), first_matrix<T>(call.right), {}} {
    const int64_t columns = first_.right.columns;
    first_.output = {call.output->data<T>(), first_.left.rows, columns, columns, 1};
  }

  void run() const {
    const int64_t tasks = worthwhile_tasks();
    const int64_t layers =
        std::min(std::min(tasks, most_layers) / count_, first_.depth() / least_layer_depth);
    if (layers > 1 && outputs() <= few_outputs) return run_layers(layers);
    if (tasks == 1) return run_products(1);
    const int64_t threads = thread_count();
    if (count_ >= std::min(tasks, tasks_per_thread * threads)) {
      return run_products(std::min(tasks, tasks_per_thread * threads));
    }
    // Each block packs its operands anew, so there are only as many as keep all threads busy.
    run_blocks(std::min(ceil_div(tasks, count_), threads / std::gcd(count_, threads)));
  }

 private:
  int64_t outputs() const { return first_.rows() * first_.columns(); }

  int64_t worthwhile_tasks() const {
    const auto depth = static_cast<double>(first_.depth());
    const auto size = static_cast<double>(outputs());
    const double moved = size + depth * static_cast<double>(first_.rows() + first_.columns());
    const double work = size * depth + moved * element_work + product_work;
    return static_cast<int64_t>(std::max(1.0, static_cast<double>(count_) * work / task_work));
  }

  Product<T> product_at(int64_t index) const {
    Product<T> product = first_;
    product.left.data += index * left_step_;
    product.right.data += index * right_step_;
    product.output.data += index * outputs();
    return product;
  }

  void run_products(int64_t tasks) const {
    parallel_for(tasks, [&](int64_t task) {
      const auto [first, count] = share_of(count_, tasks, task);
      for (int64_t index = first; index < first + count; ++index) multiply(product_at(index));
    });
  }

  /// How many of `blocks` go down the output, so that each is as square as can be.
  int64_t blocks_down(int64_t blocks) const {
    const auto perimeter = [&](int64_t down) {
      return ceil_div(first_.rows(), down) + ceil_div(first_.columns(), blocks / down);
    };
    int64_t best = blocks;
    for (int64_t down = 1; down < blocks; ++down) {
      if (blocks % down == 0 && perimeter(down) < perimeter(best)) best = down;
    }
    return best;
  }

  void run_blocks(int64_t blocks) const {
    const int64_t down = blocks_down(blocks);
    parallel_for(count_ * blocks, [&](int64_t task) {
      const Share rows = share_of(first_.rows(), down, task % down);
      const Share columns = share_of(first_.columns(), blocks / down, task % blocks / down);
      if (rows.count == 0 || columns.count == 0) return;
      multiply(product_at(task / blocks).block(rows, columns, {0, first_.depth()}));
    });
  }

  void run_layers(int64_t layers) const {
    const int64_t size = count_ * outputs();
    const BufferRef buffer = allocate(layers * size * int64_t{sizeof(T)});
    T* partials = buffer->data<T>();
    parallel_for(layers * count_, [&](int64_t task) {
      Product<T> layer = product_at(task % count_)
                             .block({0, first_.rows()}, {0, first_.columns()},
                                    share_of(first_.depth(), layers, task / count_));
      layer.output.data = partials + task * outputs();
      multiply(layer);
    });
    const MapLoop add = find_map_loop(Op::add, dtype_of<T>, dtype_of<T>);
    for (; layers > 1; layers -= layers / 2) {
      add(layers == 2 ? first_.output.data : partials, partials,
          partials + (layers - layers / 2) * size, nullptr, layers / 2 * size);
    }
  }

  int64_t count_;
  int64_t left_step_, right_step_;
  Product<T> first_;
};

}  // namespace

void matmul(const MatmulCall& call) {
  if (call.left.dtype == float32) {
    Batch<float>(call).run();
  } else {
    Batch<double>(call).run();
  }
}

}  // namespace strida::cpu
