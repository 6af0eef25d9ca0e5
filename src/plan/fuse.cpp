// The planner. It visits nodes from the roots down, so it knows every use of a node when it decides
// whether to expand that node into each of its consumers or to store it once.
//
// Steps are made in the same order and run in reverse. So a node may be stored by any step at or
// past the highest-numbered one that reads it, and no merge can make a cycle.

#include <algorithm>
#include <optional>
#include <ranges>

#include "core/layout.hpp"
#include "plan/draft.hpp"

namespace strida {
namespace {

using Kind = Node::Kind;
using Role = Step::Source::Role;

// Costs are in additions of one element.
constexpr double load_cost = 2;
constexpr double gather_cost = 12;
constexpr double store_cost = 8;
constexpr double launch_cost = 20'000;

constexpr size_t max_region_values = 192;
constexpr size_t max_recomputations = 4;  // keeps stencil loops from growing without bound
constexpr int max_passes = 4;
constexpr int64_t max_cached_row = 32'768;
constexpr int64_t max_strided_cached_row = 64;
constexpr int merge_window = 4;  // how many of the newest regions a stored node tries to join

Shape reduced_extents(const Node& reduction) {
  const Shape& full = reduction.operands[0].layout.shape;
  return full.slice(reduction.shape.size(), full.size());
}

/// Whether a second pass over a row of this reduction would find the row in cache.
bool has_cached_rows(const Node& reduction) {
  const Layout& layout = reduction.operands[0].layout;
  const int64_t length = reduced_extents(reduction).product();
  if (length > max_cached_row) return false;
  if (length <= max_strided_cached_row) return true;
  const Dims order = axes_by_stride(layout.strides);
  for (const int64_t axis : order | std::views::reverse) {
    if (layout.shape[axis] > 1 && layout.strides[axis] != 0) return axis >= reduction.shape.size();
  }
  return true;
}

/// The first of the trailing axes, `length` elements in all, along which the layout is constant.
std::optional<int> broadcast_tail(const Layout& layout, int64_t length) {
  int64_t elements = 1;
  for (int axis = layout.rank() - 1; axis >= 0 && is_constant_from(layout, axis); --axis) {
    elements *= layout.shape[axis];
    if (elements == length && length > 1) return axis;
  }
  return {};
}

class Planner {
 public:
  Planner(const Survey& survey, Backend& backend, bool fuse)
      : survey_(survey), backend_(backend), fuse_(fuse), nodes_(survey.size()) {
    may_repeat_passes_ = std::ranges::all_of(survey.entries, [&](const Survey::Entry& entry) {
      return backend.limits().fits_kernel(entry.node->size, itemsize(entry.node->dtype));
    });
  }

  Plan plan() {
    for (int slot = 0; slot < survey_.size(); ++slot) estimate(slot);
    for (int slot = survey_.size() - 1; slot >= 0; --slot) decide(slot);
    for (int index = step_count() - 1; index >= 0; --index) plan_.steps.push_back(finish(index));
    return std::move(plan_);
  }

 private:
  struct Use {
    int step, value;
  };

  struct NodeState {
    double cost = load_cost;  ///< Of one element, computed from what is in memory.
    int64_t row_length =
        0;  ///< Of a reduction with cached rows that it is an elementwise image of.
    std::vector<Use> uses;
    int memory_step = -1;         ///< The highest step that needs its buffer.
    int last_reader = INT32_MAX;  ///< The lowest step that uses it at all.
    bool survives = false;
  };

  struct OpenStep {
    int slot = no_slot;
    std::optional<Draft> draft = {};
    bool accepts_more() const { return slot == no_slot; }
  };

  /// How a value becomes its operands in one region.
  struct Expansion {
    std::vector<Layout> operands;
    int row_rank;
    Shape added_axes = {};
  };

  int step_count() const { return static_cast<int>(steps_.size()); }
  Draft& draft_of(int step) { return *steps_[step].draft; }
  Draft::Value& value_of(Use use) { return draft_of(use.step).values[use.value]; }

  /// An operand's layout, less the offset that is found at run time.
  Layout operand_layout(int slot, int operand) const {
    Layout layout = survey_.node(slot).operands[operand].layout;
    layout.offset -= survey_.offsets[survey_.edge(slot, operand).anchor];
    return layout;
  }

  void estimate(int slot) {
    const Node& node = survey_.node(slot);
    NodeState& state = nodes_[slot];
    if (node.is_source()) state.cost = 0;
    if (node.kind == Kind::reduce && may_repeat_passes_ && has_cached_rows(node)) {
      state.row_length = reduced_extents(node).product();
    }
    if (node.kind != Kind::map && node.kind != Kind::gather) return;
    const bool copies = node.op == Op::cast && node.operands[0].node->dtype == node.dtype;
    state.cost = node.kind == Kind::gather ? gather_cost : copies ? 0 : info(node.op).cost;
    for (size_t operand = 0; operand < node.operands.size(); ++operand) {
      const NodeState& source = nodes_[survey_.edge(slot, operand).slot];
      state.cost = std::min(state.cost + source.cost, launch_cost);
      if (node.operands[operand].node->size == node.size) {
        state.row_length = std::max(state.row_length, source.row_length);
      }
    }
  }

  void decide(int slot) {
    const Node& node = survey_.node(slot);
    const Survey::Entry& entry = survey_.entries[slot];
    NodeState& state = nodes_[slot];
    state.survives |= entry.is_root || entry.is_held;
    if (node.kind == Kind::data) return;
    if (node.index_rule.function != nullptr) plan_.checked_slots.push_back(slot);

    if (!node.is_fusible() && !node.is_source()) {
      add_own_step(slot);
    } else if (!inline_everywhere(slot)) {
      store(slot);
    } else {
      if (entry.is_held) plan_.dropped_slots.push_back(slot);
      for (size_t operand = 0; operand < node.operands.size(); ++operand) {
        nodes_[survey_.edge(slot, operand).slot].survives |= state.survives;
      }
      return;
    }
    if (state.survives) plan_.surviving_slots.push_back(slot);
  }

  void add_own_step(int slot) {
    const Node& node = survey_.node(slot);
    const int step = step_count();
    steps_.push_back({slot});
    if (node.kind != Kind::update) {
      for (size_t operand = 0; operand < node.operands.size(); ++operand) {
        need_in_memory(survey_.edge(slot, operand).slot, step);
      }
      return;
    }
    const Survey::Edge base = survey_.edge(slot, 0);
    need_in_memory(base.slot, step);
    steps_.back().draft.emplace(node.operands[0].layout.shape);
    const int value = request(step, survey_.edge(slot, 1), operand_layout(slot, 1), 0);
    draft_of(step).outputs.push_back({value, slot, operand_layout(slot, 0), base.anchor});
  }

  void need_in_memory(int slot, int step) {
    nodes_[slot].memory_step = std::max(nodes_[slot].memory_step, step);
    nodes_[slot].last_reader = std::min(nodes_[slot].last_reader, step);
  }

  /// The region's value for a view of a node, which is made if it is new.
  int request(int step, Survey::Edge edge, Layout layout, int passes_after) {
    const bool is_constant = survey_.node(edge.slot).kind == Kind::constant;
    for (int axis = 0; axis < layout.rank(); ++axis) {
      if (layout.shape[axis] == 1 || is_constant) layout.strides[axis] = 0;
    }
    NodeState& state = nodes_[edge.slot];
    for (const Use use : state.uses) {
      Draft::Value& value = value_of(use);
      if (use.step == step && value.anchor == edge.anchor && value.layout == layout) {
        value.passes_after = std::max(value.passes_after, passes_after);
        return use.value;
      }
    }
    std::vector<Draft::Value>& values = draft_of(step).values;
    values.push_back({edge.slot, std::move(layout), edge.anchor, passes_after});
    state.uses.push_back({step, static_cast<int>(values.size()) - 1});
    state.last_reader = std::min(state.last_reader, step);
    return state.uses.back().value;
  }

  bool inline_everywhere(int slot) {
    const Node& node = survey_.node(slot);
    const Survey::Entry& entry = survey_.entries[slot];
    const NodeState& state = nodes_[slot];
    const bool needs_buffer = entry.is_root || state.memory_step >= 0;
    if (node.is_source()) {
      for (const Use use : state.uses) value_of(use).is_computed = true;
      return !needs_buffer;
    }
    if (needs_buffer || entry.is_reused || !fuse_) return false;
    const bool pays = node.kind == Kind::reduce ? state.uses.size() == 1 && !state.survives
                                                : is_cheaper_to_recompute(slot);
    if (!pays) return false;
    std::vector<Expansion> expansions;
    for (const Use use : state.uses) {
      const Draft::Value& value = value_of(use);
      auto expansion = try_expansion(use.step, slot, value.layout, value.passes_after);
      if (!expansion || !has_room(use.step, slot, 0)) return false;
      expansions.push_back(std::move(*expansion));
    }
    for (size_t index = 0; index < expansions.size(); ++index) {
      expand(state.uses[index], expansions[index]);
    }
    return true;
  }

  bool is_cheaper_to_recompute(int slot) {
    const NodeState& state = nodes_[slot];
    if (state.uses.size() > max_recomputations) return false;
    double evaluations = 0;
    for (const Use use : state.uses) {
      const Draft& draft = draft_of(use.step);
      const Layout& layout = value_of(use).layout;
      int varying_axes = layout.rank();
      if (is_constant_from(layout, 0)) {
        varying_axes = 0;
      } else if (!draft.has_reduced_axes()) {
        // The reduction behind this node is about to make those trailing axes the reduced ones.
        varying_axes = broadcast_tail(layout, state.row_length).value_or(varying_axes);
      } else if (is_constant_from(layout, draft.row_rank)) {
        varying_axes = draft.row_rank;
      }
      evaluations += static_cast<double>(layout.shape.slice(0, varying_axes).product());
    }
    const auto size = static_cast<double>(survey_.node(slot).size);
    return (evaluations - size) * (state.cost - load_cost) <= size * store_cost + launch_cost ||
           evaluations <= size;
  }

  /// Whether the region can take the node's operands, and `stores` more outputs.
  bool has_room(int step, int slot, int stores) {
    const Draft& draft = draft_of(step);
    std::vector<int> loaded;
    const auto note = [&](int source) {
      if (source != slot && survey_.node(source).kind != Kind::constant) loaded.push_back(source);
    };
    for (const Draft::Value& value : draft.values) {
      if (!value.is_computed) {
        note(value.slot);
      } else if (survey_.node(value.slot).kind == Kind::gather) {
        note(survey_.edge(value.slot, 0).slot);
      }
    }
    for (size_t operand = 0; operand < survey_.node(slot).operands.size(); ++operand) {
      note(survey_.edge(slot, operand).slot);
    }
    std::ranges::sort(loaded);
    const auto distinct = loaded.size() - std::ranges::unique(loaded).size();
    return draft.values.size() < max_region_values &&
           static_cast<int>(distinct + draft.outputs.size()) + stores <=
               backend_.limits().region_buffers;
  }

  std::optional<Expansion> try_expansion(int step, int slot, const Layout& layout,
                                         int passes_after) {
    const Node& node = survey_.node(slot);
    if (node.kind == Kind::reduce) return try_reduction(step, slot, layout, passes_after);
    Expansion expansion{{}, draft_of(step).row_rank};
    for (size_t operand = 0; operand < node.operands.size(); ++operand) {
      auto composed = compose(layout, operand_layout(slot, operand));
      if (!composed) return {};
      expansion.operands.push_back(std::move(*composed));
    }
    return expansion;
  }

  /// A reduction joins a region that uses each of its results for exactly one row.
  std::optional<Expansion> try_reduction(int step, int slot, const Layout& layout,
                                         int passes_after) {
    if (!steps_[step].accepts_more()) return {};
    const Node& node = survey_.node(slot);
    const Draft& draft = draft_of(step);
    const Shape extents = reduced_extents(node);
    Expansion expansion{{}, draft.row_rank};
    if (!draft.has_reduced_axes()) {
      if (const auto axis = broadcast_tail(layout, extents.product())) {
        expansion.row_rank = *axis;
        passes_after = 1;
      } else {
        expansion.added_axes = extents;
      }
    }
    const Shape space = expansion.added_axes.empty()
                            ? draft.shape.slice(expansion.row_rank, draft.shape.size())
                            : extents;
    const Layout rows = slice_axes(layout, 0, expansion.row_rank);
    if (space.product() != extents.product() || !is_constant_from(layout, expansion.row_rank) ||
        !covers_exactly(rows, node.size) ||
        (passes_after > 0 && (passes_after >= max_passes || nodes_[slot].row_length == 0))) {
      return {};
    }
    const Layout operand = operand_layout(slot, 0);
    auto composed = compose(rows, slice_axes(operand, 0, node.shape.size()));
    const auto along_row = reshaped(slice_axes(operand, node.shape.size(), operand.rank()), space);
    if (!composed || !along_row) return {};
    for (int axis = 0; axis < space.size(); ++axis) {
      composed->shape.push_back(space[axis]);
      composed->strides.push_back(along_row->strides[axis]);
    }
    expansion.operands.push_back(std::move(*composed));
    return expansion;
  }

  void expand(Use use, const Expansion& expansion) {
    Draft& draft = draft_of(use.step);
    if (expansion.row_rank != draft.row_rank) draft.reduce_from(expansion.row_rank);
    if (!expansion.added_axes.empty()) draft.add_reduced_axes(expansion.added_axes);
    value_of(use).is_computed = true;
    const int slot = value_of(use).slot;
    const Kind kind = survey_.node(slot).kind;
    const int passes_after = value_of(use).passes_after + (kind == Kind::reduce ? 1 : 0);
    for (size_t operand = 0; operand < expansion.operands.size(); ++operand) {
      const Survey::Edge edge = survey_.edge(slot, operand);
      if (kind == Kind::gather && operand == 0) {
        value_of(use).gather_source = expansion.operands[0];
        need_in_memory(edge.slot, use.step);
      } else {
        const int argument = request(use.step, edge, expansion.operands[operand], passes_after);
        value_of(use).arguments[operand] = argument;
      }
    }
  }

  void store(int slot) {
    const Node& node = survey_.node(slot);
    const NodeState& state = nodes_[slot];
    int first_reader = state.memory_step;
    for (const Use use : state.uses) first_reader = std::max(first_reader, use.step);
    if (fuse_) {
      if (first_reader > state.memory_step && store_where_used(first_reader, slot)) return;
      for (int step = step_count() - 1;
           step > std::max(first_reader, step_count() - 1 - merge_window); --step) {
        if (is_sibling(step, node) && has_room(step, slot, 1) && store_in(step, slot)) return;
      }
    }
    steps_.push_back({.draft = Draft(node.shape)});
    store_in(step_count() - 1, slot);
  }

  /// A region that computes each element of the node once anyway can store it on the way.
  bool store_where_used(int step, int slot) {
    const std::vector<Use>& uses = nodes_[slot].uses;
    if (!steps_[step].accepts_more() || std::ranges::count(uses, step, &Use::step) != 1)
      return false;
    const Draft& draft = draft_of(step);
    const Draft::Value& value = value_of(*std::ranges::find(uses, step, &Use::step));
    const Node& node = survey_.node(slot);
    const int varying_axes =
        is_constant_from(value.layout, draft.row_rank) ? draft.row_rank : draft.shape.size();
    const bool once = node.kind == Kind::reduce ||  // `try_reduction` sees to it
                      covers_exactly(slice_axes(value.layout, 0, varying_axes), node.size);
    return once && !node.is_source() && has_room(step, slot, 1) &&
           store_in(step, slot, value.layout, value.passes_after);
  }

  bool is_sibling(int step, const Node& node) {
    if (!steps_[step].accepts_more()) return false;
    const Draft& draft = draft_of(step);
    if (draft.row_shape() != node.shape) return false;
    return !draft.has_reduced_axes() ||
           (node.kind == Kind::reduce && draft.reduced_shape() == reduced_extents(node));
  }

  /// Stores the node from a region whose rows have its shape.
  bool store_in(int step, int slot) {
    Layout layout = dense_layout(survey_.node(slot).shape);
    layout.shape = draft_of(step).shape;
    while (layout.strides.size() < layout.rank()) layout.strides.push_back(0);
    return store_in(step, slot, layout, 0);
  }

  bool store_in(int step, int slot, const Layout& view, int passes_after) {
    const auto expansion = try_expansion(step, slot, view, passes_after);
    if (!expansion) return false;
    Draft::Output output{0, slot, view};
    output.value = request(step, {slot, Survey::no_offset}, view, passes_after);
    const Use use{step, output.value};
    draft_of(step).outputs.push_back(std::move(output));
    expand(use, *expansion);
    return true;
  }

  Step finish(int index) {
    const OpenStep& open = steps_[index];
    Step step{open.slot};
    if (open.draft) lower(*open.draft, survey_, backend_, step);
    const auto dies_here = [&](int slot) {
      return !nodes_[slot].survives && nodes_[slot].last_reader == index;
    };
    if (open.slot != no_slot) {
      const Node& node = survey_.node(open.slot);
      if (node.kind == Kind::update || (node.kernel && node.kernel->updates_first_input)) {
        step.copy = copy_program(node.dtype, backend_);
        const int base = survey_.edge(open.slot, 0).slot;
        if (dies_here(base)) step.donor = base;
      }
    } else if (step.program->passes == 0) {
      for (const Step::Source& source : step.sources) {
        if (source.role == Role::load && dies_here(source.slot) &&
            can_overwrite(step, source.slot)) {
          step.donor = source.slot;
        }
      }
    }
    return step;
  }

  /// Whether the region reads this input only at the places where it stores its first result.
  bool can_overwrite(const Step& step, int slot) const {
    const int stored = step.program->stores[0].access;
    const Access& store = step.region.accesses[stored];
    const Node& result = survey_.node(step.sources[stored].slot);
    if (survey_.node(slot).size != result.size || survey_.node(slot).dtype != result.dtype)
      return false;
    for (size_t index = 0; index < step.sources.size(); ++index) {
      const Step::Source& source = step.sources[index];
      const Access& access = step.region.accesses[index];
      if (source.slot == slot &&
          (source.role != Role::load || source.anchor != Survey::no_offset ||
           access.offset != store.offset || access.strides != store.strides)) {
        return false;
      }
    }
    return true;
  }

  const Survey& survey_;
  Backend& backend_;
  const bool fuse_;
  /// A larger array may have to be split within its rows, which only a single pass allows.
  bool may_repeat_passes_;
  std::vector<NodeState> nodes_;
  std::vector<OpenStep> steps_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Survey& survey, Backend& backend, bool fuse) {
  return Planner(survey, backend, fuse).plan();
}

}  // namespace strida
