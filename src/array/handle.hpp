#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "core/layout.hpp"
#include "graph/node.hpp"
#include "strida/array.hpp"

namespace strida {

class Compaction;

/// What an array and its views share. The graph is pure: a write puts a new node here.
struct Cell {
  explicit Cell(NodeRef initial) : node(std::move(initial)) {}

  std::mutex mutex;
  NodeRef node;
  /// Pending nodes that read a small part of `node`. They run before a write, which can then reuse
  /// the buffer instead of copying it for their sake.
  std::vector<std::weak_ptr<Node>> small_readers;

  /// While there are any, other code sees the memory of `node`: see sharing.hpp. A loan begins
  /// under the lock, and foreign memory counts as one that never ends.
  std::atomic<int> loans = 0;
  bool read_only = false;
  /// Of foreign memory. The graph never holds it, so no evaluation runs a foreign deleter.
  std::shared_ptr<const void> owner;

  /// Held through each assignment, since one by a mask or by indices reads what it then replaces.
  SupervisedMutex assigning;
  /// Set by `x[mask]`, and expires once that is computed.
  std::weak_ptr<const Compaction> compaction;
};

/// The inside of an `Array`.
struct Handle {
  static const Layout& layout(const Array& x) { return x.layout_; }
  static Cell& cell(const Array& x) { return *x.cell_; }
  /// To look at during the call. To keep it, or to put it in another cell, use `lasting_node`.
  static NodeRef node(const Array& x);
  /// Null while the memory is shared, since its contents may then change.
  static NodeRef lasting_node(const Array& x);

  /// Another view of the elements behind `x`.
  static Array view(const Array& x, Layout layout) {
    return {x.cell_, std::move(layout), x.dtype_, x.device_};
  }
  /// The same under another dtype: a complex array and its parts share a cell of real elements.
  static Array view(const Array& x, Layout layout, DType dtype) {
    return {x.cell_, std::move(layout), dtype, x.device_};
  }
  /// A new array, in a cell of its own.
  static Array wrap(NodeRef node, Layout layout);
  /// A new array over the dense elements that a buffer holds already.
  static Array adopt(Device device, BufferRef buffer, DType dtype, const Shape& shape);
};

/// An operand of a primitive: a view of a real array, or (with no array) one value everywhere.
struct Input {
  Input(const Array& x) : array(&x), layout(Handle::layout(x)) {}
  Input(const Array& x, Layout view) : array(&x), layout(std::move(view)) {}
  Input(Bits value, DType of_dtype, const Shape& shape)
      : layout{shape, Dims::filled(shape.size(), 0)}, constant(value), dtype(of_dtype) {}

  const Array* array = nullptr;
  Layout layout;
  Bits constant = 0;
  DType dtype = bool_;
};

/// A node with no operands yet. Throws if the device cannot hold it.
NodeRef make_node(Node::Kind kind, DType dtype, Device device, const Shape& shape);

/// The parts of a complex array, as a real view with a last axis of 2; any other array itself.
Array as_parts(const Array& x);
/// Undoes `as_parts` for an array of `dtype`. The parts of each element must be adjacent.
Array from_parts(const Array& parts, DType dtype);

/// The hook that every primitive call passes: adds the node to the graph, with these operands.
void record(const NodeRef& node, std::span<Input> inputs);

/// The same, giving the result as a dense array.
inline Array record_array(NodeRef node, std::span<Input> inputs) {
  record(node, inputs);
  Layout layout = dense_layout(node->shape);
  return Handle::wrap(std::move(node), std::move(layout));
}

/// Lets the write that follows reuse the buffer.
void run_small_readers(Cell& cell);

/// A node that is `base` with `value`, a view of `source`, in the place of `target`. Both are real.
NodeRef update_node(NodeRef base, const Array& target, NodeRef source, const Array& value);

/// Makes `value`, which has the target's shape and dtype, the target's elements.
void write(const Array& target, const Array& value);

/// Computes the elements behind `x`, without waiting for a GPU. Raises a pending IndexError.
NodeRef computed(const Array& x);

}  // namespace strida
