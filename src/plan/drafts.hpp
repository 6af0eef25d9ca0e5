#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "plan/draft.hpp"

namespace strida {

/// The steps of a plan while they grow: what can be fused, and how. What should be is the
/// planner's.
///
/// Nodes are taken from the roots down. Steps are made in that order and run in reverse.
class Drafts {
 public:
  struct Use {
    int draft, value;
  };

  /// Who reads a node.
  struct Readers {
    std::vector<Use> uses;
    int memory_step = -1;       ///< The highest step that needs its buffer.
    int last_step = INT32_MAX;  ///< The lowest step that reads it at all, which runs last.
  };

  struct OpenStep {
    int slot = no_slot;  ///< As in `Step`.
    std::vector<int> drafts = {};
  };

  /// When `is_hopeful`, a node that may yet be fused is not given room as a buffer, so a region may
  /// end with more than the device can bind.
  Drafts(const Survey& survey, const Limits& limits, bool is_hopeful);

  int step_count() const { return static_cast<int>(steps_.size()); }
  const OpenStep& step(int index) const { return steps_[index]; }
  const Draft& draft(int index) const { return drafts_[index]; }
  const Draft::Value& value(Use use) const { return drafts_[use.draft].values[use.value]; }
  const Readers& readers(int slot) const { return readers_[slot]; }

  /// The step's only region, if more stores and reductions may join it.
  std::optional<int> open_draft(int step) const;
  /// Whether a second pass over a row of this reduction would find the row in cache.
  bool has_cached_rows(const Node& reduction) const;

  /// For an update, kernel or output node.
  void add_own_step(int slot);
  void store_in_new_step(int slot);

  /// Computes the node from its operands at every use; or, if it cannot at one, at none.
  bool try_inline(int slot);
  /// Stores the node from a region that computes each of its elements once anyway.
  bool try_store_where_used(int draft, int slot);
  /// Stores the node from a region whose rows have its shape.
  bool try_store_beside(int draft, int slot);

 private:
  /// How a value becomes its operands in one region.
  struct Expansion {
    std::vector<Layout> operands;
    int row_rank;
    Shape added_axes = {};
  };

  Draft::Value& value(Use use) { return drafts_[use.draft].values[use.value]; }
  int add_draft(Draft draft);
  void need_in_memory(int slot, int step);
  int request(int draft, Survey::Edge edge, Layout layout, int passes_after);
  bool has_room(int draft, int slot, int more_buffers) const;

  std::optional<Expansion> try_expansion(int draft, int slot, const Layout& layout,
                                         int passes_after) const;
  std::optional<Expansion> try_reduction(int draft, int slot, const Layout& layout,
                                         int passes_after) const;
  void expand(Use use, const Expansion& expansion);
  bool try_store(int draft, int slot, Layout view, int passes_after);

  bool try_inline_join(int slot);
  void split(int draft, int axis, int64_t length, int undecided_slot);
  void store_join(int slot);

  const Survey& survey_;
  const Limits& limits_;
  const bool is_hopeful_;
  /// A larger array may have to be split within its rows, which only a single pass allows.
  bool may_repeat_passes_;
  std::vector<Readers> readers_;
  std::vector<OpenStep> steps_;
  std::deque<Draft> drafts_;
};

}  // namespace strida
