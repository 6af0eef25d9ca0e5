#pragma once

#include <algorithm>
#include <atomic>
#include <boost/container/small_vector.hpp>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/backend.hpp"
#include "strida/device.hpp"

namespace strida {

struct Node;
using NodeRef = std::shared_ptr<Node>;

/// An edge. A node's value is a flat run of elements, so every view is just a layout on an edge.
struct Operand {
  NodeRef node;
  Layout layout;
};

/// What a user's indices are checked against, and the words of the error.
struct IndexRule {
  const char* function = nullptr;
  int axis = 0;
  int64_t extent = 0;

  std::string violation(int64_t index) const;
};

/// A primitive that is not fused: it has a kernel of its own on each back end.
struct Primitive {
  struct Call {
    Backend& backend;
    std::span<const Tensor> inputs;
    std::span<const BufferRef> outputs;
    FaultSlot fault;
  };

  std::string description;
  std::function<void(const Call&)> run;
  /// The first output starts as the first input, which is a whole node.
  bool updates_first_input = false;
  /// The sizes of the outputs after the first.
  std::vector<int64_t> extra_output_bytes = {};
};

/// A value that never changes, and until it is computed the recipe for it.
struct Node {
  enum class Kind : uint8_t {
    data,      ///< Computed: `buffer` holds it.
    constant,  ///< `constant` everywhere.
    iota,      ///< 0, 1, 2, ... as int64.
    map,       ///< `op` of operands that have this node's shape.
    gather,    ///< Operand 0, moved by operand 1 times `gather_stride`.
    reduce,    ///< `reduction` over the axes that the operand has after this node's own.
    join,      ///< Boxes that tile this node's shape: each operand, from its place in `origins`.
    update,    ///< All of operand 0's node, with operand 1 in the place of operand 0.
    kernel,    ///< The first output of `kernel`.
    output,    ///< Extra output `output_index` of the operand's kernel.
  };

  Node(Kind of_kind, DType of_dtype, Device on_device, const Shape& of_shape)
      : kind(of_kind),
        dtype(of_dtype),
        device(on_device),
        size(of_shape.product()),
        shape(of_shape) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { drop_operands(); }

  int64_t bytes() const { return size * itemsize(dtype); }
  bool is_source() const { return kind == Kind::constant || kind == Kind::iota; }
  /// Whether a view of this node can become views of its operands.
  bool is_fusible() const {
    return kind == Kind::map || kind == Kind::gather || kind == Kind::reduce || kind == Kind::join;
  }
  /// Whether it is much larger than all that it is made from, as an outer product is.
  bool is_expansion() const { return size > 2 * footprint; }

  /// For a reduction: the extents of the axes that it reduces.
  Shape reduced_shape() const {
    return operands[0].layout.shape.slice(shape.size(), operands[0].layout.rank());
  }

  /// Whether it is tiny, and keeps far more than itself in memory until it is computed.
  bool is_pinning() const {
    return held_bytes > std::max(held_ratio * bytes(), least_pinned_bytes);
  }
  static constexpr int64_t held_ratio = 16;
  static constexpr int64_t least_pinned_bytes = 64 << 10;

  void add_operand(NodeRef node, Layout layout);
  /// Becomes data, and lets go of the graph behind it.
  void complete(BufferRef result);

  Kind kind;
  const DType dtype;
  const Device device;
  Op op = Op::cast;
  Reduction reduction = Reduction::sum;
  uint8_t output_index = 0;
  /// For an update: stores into operand 0's own buffer, which another library is looking at.
  bool overwrites = false;
  const int64_t size;
  const Shape shape;
  boost::container::small_vector<Operand, 2> operands;
  Bits constant = 0;
  int64_t gather_stride = 0;
  IndexRule index_rule;
  std::vector<Dims> origins;
  std::unique_ptr<const Primitive> kernel;

  BufferRef buffer;
  std::vector<BufferRef> extra_outputs;
  /// Set when an index on the way here was out of range; reading the value raises it.
  std::shared_ptr<const std::string> fault;

  /// Whether there is a fault, or pending work behind this node has yet to check its indices.
  std::atomic<bool> may_fault = false;

  // Upper bounds on the pending work behind this node, which count a shared node many times.
  std::atomic<int64_t> pending_nodes = 1;
  std::atomic<int64_t> held_bytes = 0;
  /// The most elements that it reads from any one array in memory.
  std::atomic<int64_t> footprint = 0;

  // The planner's notes, under its lock.
  uint64_t claimed_by = 0;
  uint64_t visited_by = 0;
  int slot = 0;
  bool computed_and_dropped = false;

 private:
  void drop_operands();
};

}  // namespace strida
