#include "plan/survey.hpp"

#include <algorithm>

namespace strida {
namespace {

/// A broadcast is recomputed rather than stored, unless this much work has piled up behind it.
constexpr int64_t heavy_expansion_nodes = 64;
constexpr ptrdiff_t searched_anchors = 64;

template <class... Fields>
int64_t pack_bytes(Fields... fields) {
  int64_t word = 0;
  ((word = word << 8 | static_cast<uint8_t>(fields)), ...);
  return word;
}

}  // namespace

bool Survey::collect(std::span<const NodeRef> roots, uint64_t ticket,
                     std::span<const uint64_t> running) {
  entries.clear();
  edges.clear();
  stack_.clear();
  offsets.assign(1, 0);
  const auto visit = [&](const NodeRef& reference) {
    if (reference->visited_by == ticket) return true;
    if (std::ranges::find(running, reference->claimed_by) != running.end()) return false;
    reference->visited_by = ticket;
    stack_.push_back({&reference, 0});
    return true;
  };
  for (const NodeRef& root : roots) {
    if (!visit(root)) return false;
    while (!stack_.empty()) {
      const NodeRef& current = *stack_.back().reference;
      if (const size_t next = stack_.back().next_operand++; next < current->operands.size()) {
        if (!visit(current->operands[next].node)) return false;
      } else {
        add_entry(current);
        stack_.pop_back();
      }
    }
    entries[root->slot].is_root = true;
    ++entries[root->slot].references;
  }
  for (Entry& entry : entries) {
    const Node& node = *entry.node;
    entry.is_held = entry.reference->use_count() > entry.references;
    entry.is_reused = node.computed_and_dropped && node.is_fusible() &&
                      (!node.is_expansion() || node.pending_nodes > heavy_expansion_nodes);
  }
  // What another thread did with a node before it let go must be seen before its buffer is reused.
  std::atomic_thread_fence(std::memory_order_acquire);
  return true;
}

void Survey::add_entry(const NodeRef& reference) {
  Node& node = *reference;
  node.slot = size();
  entries.push_back({&node, &reference, static_cast<int>(edges.size())});
  for (const Operand& operand : node.operands) {
    const Node& source = *operand.node;
    ++entries[source.slot].references;
    const bool is_destination = node.kind == Node::Kind::update && &operand == node.operands.data();
    const bool fused = source.is_fusible() && !is_destination;
    edges.push_back({source.slot, fused ? no_offset : anchor_of(operand.layout.offset)});
  }
}

int Survey::anchor_of(int64_t offset) {
  if (offset == 0) return no_offset;
  // Sharing an anchor only spares a load, so a join of many slices need not search them all.
  const auto recent = offsets.end() - std::min<ptrdiff_t>(std::ssize(offsets), searched_anchors);
  const auto anchor =
      static_cast<size_t>(std::find(recent, offsets.end(), offset) - offsets.begin());
  if (anchor == offsets.size()) offsets.push_back(offset);
  return static_cast<int>(anchor);
}

void Survey::write_key(bool fuse) {
  const auto add_dims = [&](const Dims& dims) {
    for (const int64_t value : dims) words_.push_back(value);
  };
  const Device device = node(0).device;
  words_.assign(1, pack_bytes(device.kind(), device.index(), fuse));
  const Edge* next_edge = edges.data();
  for (const Entry& entry : entries) {
    const Node& node = *entry.node;
    const int flags = entry.is_root | entry.is_held << 1 | entry.is_reused << 2;
    if (node.kind == Node::Kind::data) {
      words_.push_back(pack_bytes(node.kind, node.dtype, 0, 0, flags, 0, 0, 0));
      words_.push_back(node.size);
      continue;
    }
    const bool updates = node.kernel && node.kernel->updates_first_input;
    const bool checks = node.index_rule.function != nullptr;
    words_.push_back(pack_bytes(node.kind, node.dtype, node.op, node.reduction, flags,
                                updates | checks << 1, node.shape.size(), 0));
    words_.push_back(static_cast<int64_t>(node.operands.size()));
    for (const Dims& origin : node.origins) add_dims(origin);
    add_dims(node.shape);
    for (const Operand& operand : node.operands) {
      const Edge edge = *next_edge++;
      words_.push_back(int64_t{edge.slot} << 32 | edge.anchor << 8 | operand.layout.rank());
      words_.push_back(operand.layout.offset - offsets[edge.anchor]);
      if (node.kind != Node::Kind::map) add_dims(operand.layout.shape);
      add_dims(operand.layout.strides);
    }
  }
  key.assign(reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(int64_t));
}

}  // namespace strida
