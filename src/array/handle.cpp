#include "array/handle.hpp"

#include "array/pinning.hpp"
#include "array/sharing.hpp"
#include "core/interruption.hpp"
#include "plan/devices.hpp"
#include "plan/evaluate.hpp"
#include "strida/complex.hpp"
#include "strida/manipulation.hpp"
#include "strida/sharing.hpp"

namespace strida {
namespace {

/// Below this many elements, copying an array for its readers costs less than running them first.
constexpr int64_t cheap_copy_size = 1024;
constexpr int64_t small_reader_ratio = 8;

NodeRef read_cell(Cell& cell, bool& reads_shared) {
  const std::lock_guard lock(cell.mutex);
  reads_shared |= cell.loans > 0;
  return cell.node;
}

bool is_small_part(const Layout& part, const Node& whole) {
  return whole.size >= cheap_copy_size && part.size() <= whole.size / small_reader_ratio;
}

/// Another thread may then run `reader` at any time, so it must have all its operands.
void add_small_reader(Cell& cell, const NodeRef& reader) {
  const std::lock_guard lock(cell.mutex);
  auto& readers = cell.small_readers;
  if (readers.size() == readers.capacity()) {
    std::erase_if(readers, [](const auto& weak) { return weak.expired(); });
    readers.reserve(2 * readers.size());
  }
  readers.push_back(reader);
}

/// The node that holds `value` in the order of the target's memory, if the target is all of it.
NodeRef replacement(const Array& target, const Array& value) {
  const Layout& layout = Handle::layout(target);
  if (as_parts(target).size() != Handle::node(target)->size) return nullptr;
  const Dims order = axes_by_stride(layout.strides);
  if (!is_contiguous(permuted(layout, order))) return nullptr;
  return Handle::node(copy(permute_dims(value, order)));
}

/// Puts a node with the write in the target's cell, and gives it; or null if the memory is shared.
NodeRef record_write(const Array& target, const NodeRef& source, const Array& value) {
  Cell& cell = Handle::cell(target);
  if (cell.loans > 0) return nullptr;
  NodeRef next = replacement(target, value);
  if (!next) run_small_readers(cell);
  const std::lock_guard lock(cell.mutex);
  if (cell.loans > 0) return nullptr;
  if (!next && is_complex(target.dtype())) {
    // Part by part, so that each fuses.
    next = update_node(cell.node, real(target), source, real(value));
    next = update_node(std::move(next), imag(target), source, imag(value));
  } else if (!next) {
    next = update_node(cell.node, target, source, value);
  }
  cell.small_readers.clear();
  return cell.node = next;
}

}  // namespace

NodeRef Handle::node(const Array& x) {
  const std::lock_guard lock(x.cell_->mutex);
  return x.cell_->node;
}

NodeRef Handle::lasting_node(const Array& x) {
  const std::lock_guard lock(x.cell_->mutex);
  return x.cell_->loans > 0 ? nullptr : x.cell_->node;
}

Array Handle::wrap(NodeRef node, Layout layout) {
  const DType dtype = node->dtype;
  const Device device = node->device;
  const int64_t pinned_bytes = node->is_pinning() ? node->held_bytes.load() : 0;
  auto cell = std::make_shared<Cell>(std::move(node));
  if (pinned_bytes > 0) note_pinning(cell, pinned_bytes);
  return {std::move(cell), std::move(layout), dtype, device};
}

Array Handle::adopt(Device device, BufferRef buffer, DType dtype, const Shape& shape) {
  Shape stored = shape;
  if (is_complex(dtype)) stored.push_back(2);
  NodeRef node = make_node(Node::Kind::data, part_dtype(dtype), device, stored);
  node->complete(std::move(buffer));
  return from_parts(wrap(std::move(node), dense_layout(stored)), dtype);
}

Array as_parts(const Array& x) {
  if (!is_complex(x.dtype())) return x;
  Layout layout = Handle::layout(x);
  for (int64_t& stride : layout.strides) stride *= 2;
  layout.offset *= 2;
  layout.shape.push_back(2);
  layout.strides.push_back(1);
  return Handle::view(x, std::move(layout), part_dtype(x.dtype()));
}

Array from_parts(const Array& parts, DType dtype) {
  if (!is_complex(dtype)) return parts;
  const Layout& real = Handle::layout(parts);
  Layout layout{real.shape.slice(0, real.rank() - 1), real.strides.slice(0, real.rank() - 1),
                real.offset / 2};
  for (int64_t& stride : layout.strides) stride /= 2;
  return Handle::view(parts, std::move(layout), dtype);
}

NodeRef make_node(Node::Kind kind, DType dtype, Device device, const Shape& shape) {
  const Limits& limits = backend_of(device).limits();
  if (dtype == float64 && !limits.has_float64) {
    fail<TypeError>("{} has no float64: use float32", to_string(device));
  }
  const bool may_be_complex_parts = !shape.empty() && shape.back() == 2 && is_floating(dtype);
  if (shape.size() > max_rank + (may_be_complex_parts ? 1 : 0)) {
    fail<ValueError>("expected at most {} axes, got {}", max_rank, shape.size());
  }
  int64_t bytes = itemsize(dtype);
  for (const int64_t extent : shape) {
    if (extent < 0) fail<ValueError>("expected no negative extent, got {}", to_string(shape));
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes)) {
      fail<ValueError>("an array of shape {} is too large to address", to_string(shape));
    }
  }
  // A map may be larger, as long as it is only ever reduced.
  if (bytes > limits.array_bytes && kind != Node::Kind::map && shape.product() != 0) {
    fail<DeviceError>("an array of shape {} needs {} bytes, but {} holds at most {} in one array",
                      to_string(shape), bytes, to_string(device), limits.array_bytes);
  }
  return std::make_shared<Node>(kind, dtype, device, shape);
}

void record(const NodeRef& node, std::span<Input> inputs) {
  if (node->size == 0) {
    node->complete(backend_of(node->device).allocator().allocate(0));
    return;
  }
  bool reads_shared = false;
  boost::container::small_vector<Cell*, 3> barely_read;
  for (Input& input : inputs) {
    NodeRef operand;
    if (input.array != nullptr) {
      Cell& cell = Handle::cell(*input.array);
      operand = read_cell(cell, reads_shared);
      if (is_small_part(input.layout, *operand)) barely_read.push_back(&cell);
    } else {
      operand = std::make_shared<Node>(Node::Kind::constant, input.dtype, node->device, Shape());
      operand->constant = input.constant;
    }
    node->add_operand(std::move(operand), std::move(input.layout));
  }
  if (reads_shared) return evaluate_in_turn(node);
  for (Cell* cell : barely_read) add_small_reader(*cell, node);
  enforce_budget(node);
}

void run_small_readers(Cell& cell) {
  std::vector<std::weak_ptr<Node>> readers;
  {
    const std::lock_guard lock(cell.mutex);
    readers.swap(cell.small_readers);
  }
  if (!readers.empty()) supervised([&] { evaluate_idle(readers); });
}

NodeRef update_node(NodeRef base, const Array& target, NodeRef source, const Array& value) {
  auto node =
      std::make_shared<Node>(Node::Kind::update, base->dtype, base->device, Shape{base->size});
  node->add_operand(std::move(base), Handle::layout(target));
  node->add_operand(std::move(source), Handle::layout(value));
  return node;
}

void write(const Array& target, const Array& value) {
  if (target.size() == 0) return;
  require_writable(target);
  const bool is_same_cell = &Handle::cell(target) == &Handle::cell(value);
  if (is_same_cell && Handle::layout(target) == Handle::layout(value)) return;

  NodeRef source = Handle::lasting_node(value);
  if (!source) return write(target, copy(value));
  const NodeRef next = record_write(target, source, value);
  if (!next) return overwrite(target, value);
  source.reset();  // or the planner would take it for a value that is still wanted
  enforce_budget(next);
}

NodeRef computed(const Array& x) {
  if (is_shared(x)) follow_foreign_work(x.device());
  NodeRef node = Handle::node(x);
  evaluate({&node, 1});
  if (node->fault) throw IndexError(*node->fault);
  return node;
}

}  // namespace strida
