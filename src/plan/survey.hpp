#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph/node.hpp"

namespace strida {

/// The pending graph behind some roots, numbered so that operands come before their consumers.
/// Plans speak of nodes by these slots, so one plan serves every graph with the same `key`.
struct Survey {
  struct Entry {
    Node* node;
    const NodeRef* reference;  ///< Valid only until the first step runs.
    int first_edge = 0;
    int references = 0;  ///< From the roots and from the other entries.
    bool is_root = false;
    bool is_held = false;    ///< Something outside this graph refers to it too.
    bool is_reused = false;  ///< It is being computed a second time, so it is worth storing.
  };

  /// Where an operand is not fused its offset stays out of the key, and the plan finds it in
  /// `offsets[anchor]`. So a loop over `x[i]` plans once.
  struct Edge {
    int slot;
    int anchor;
  };
  static constexpr int no_offset = 0;  ///< The anchor of offset 0.

  std::vector<Entry> entries;
  std::vector<Edge> edges;
  std::vector<int64_t> offsets;
  std::string key;

  /// Needs the graph lock. Stops and gives false at a node that a `running` evaluation has claimed.
  bool collect(std::span<const NodeRef> roots, uint64_t ticket, std::span<const uint64_t> running);
  void write_key(bool fuse);

  Node& node(int slot) const { return *entries[slot].node; }
  Edge edge(int slot, int operand) const { return edges[entries[slot].first_edge + operand]; }
  /// An operand's layout, less the offset that is found at run time.
  Layout layout(int slot, int operand) const {
    Layout anchored = node(slot).operands[operand].layout;
    anchored.offset -= offsets[edge(slot, operand).anchor];
    return anchored;
  }
  int size() const { return static_cast<int>(entries.size()); }

 private:
  struct Visit {
    const NodeRef* reference;
    size_t next_operand;
  };

  void add_entry(const NodeRef& reference);
  int anchor_of(int64_t offset);

  std::vector<Visit> stack_;
  std::vector<int64_t> words_;
};

}  // namespace strida
