#include "graph/node.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/layout.hpp"

namespace strida {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

void add_saturating(std::atomic<int64_t>& total, int64_t amount) {
  total.store(std::min(total.load(relaxed) + amount, INT64_MAX / 4), relaxed);
}

}  // namespace

std::string IndexRule::violation(int64_t index) const {
  return text("{}: index {} is out of range for axis {} of size {}", function, index, axis, extent);
}

void Node::add_operand(NodeRef node, Layout layout) {
  add_saturating(pending_nodes, node->pending_nodes.load(relaxed));
  add_saturating(held_bytes, node->held_bytes.load(relaxed));
  // An array that is yet to be stored would be held just the same.
  if (node->bytes() > held_ratio * bytes() && !node->is_source() &&
      node->pending_nodes.load(relaxed) > 0) {
    add_saturating(held_bytes, node->bytes());
  }
  if (index_rule.function != nullptr || node->may_fault.load(relaxed))
    may_fault.store(true, relaxed);
  const bool may_stay_in_registers = kind == Kind::map || kind == Kind::gather;
  const int64_t read =
      may_stay_in_registers ? std::min(node->footprint.load(relaxed), layout.size()) : size;
  footprint.store(std::max(footprint.load(relaxed), read), relaxed);
  operands.push_back({std::move(node), std::move(layout)});
}

void Node::complete(BufferRef result) {
  kind = Kind::data;
  buffer = std::move(result);
  may_fault.store(false, relaxed);
  pending_nodes.store(0, relaxed);
  held_bytes.store(bytes(), relaxed);
  footprint.store(size, relaxed);
  kernel.reset();
  origins = {};
  drop_operands();
}

// The outermost call frees the whole chain in a loop, so that a long one cannot overflow the stack.
void Node::drop_operands() {
  if (operands.empty()) return;
  using Orphans = boost::container::small_vector<NodeRef, 8>;
  thread_local Orphans* collecting = nullptr;
  Orphans orphans;
  Orphans& sink = collecting != nullptr ? *collecting : orphans;
  for (Operand& operand : operands) sink.push_back(std::move(operand.node));
  operands.clear();
  if (collecting != nullptr) return;
  collecting = &orphans;
  while (!orphans.empty()) {
    const NodeRef last = std::move(orphans.back());
    orphans.pop_back();
  }
  collecting = nullptr;
}

}  // namespace strida
