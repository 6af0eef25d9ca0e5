// The planner visits nodes from the roots down, so it knows every use of a node when it decides
// whether to expand that node into each of its consumers or to store it once.
//
// A node may be stored by any step at or past the highest-numbered one that reads it, which runs no
// later than its readers. So no merge can make a cycle.

#include <algorithm>
#include <map>
#include <set>

#include "plan/drafts.hpp"

namespace strida {
namespace {

using Kind = Node::Kind;
using Source = PlannedRegion::Source;

// Costs are in additions of one element.
constexpr double load_cost = 2;
constexpr double gather_cost = 12;
constexpr double store_cost = 8;
constexpr double launch_cost = 20'000;

constexpr int max_recomputations = 4;  // keeps stencil loops from growing without bound
constexpr int merge_window = 4;        // how many of the newest regions a stored node tries to join

class Planner {
 public:
  Planner(const Survey& survey, Backend& backend, bool fuse, bool is_hopeful)
      : survey_(survey),
        backend_(backend),
        fuse_(fuse),
        drafts_(survey, backend.limits(), is_hopeful),
        nodes_(survey.size()) {}

  Plan plan() {
    for (int slot = 0; slot < survey_.size(); ++slot) estimate(slot);
    for (int slot = survey_.size() - 1; slot >= 0; --slot) decide(slot);
    for (int index = drafts_.step_count() - 1; index >= 0; --index)
      plan_.steps.push_back(finish(index));
    return std::move(plan_);
  }

 private:
  struct NodeState {
    double cost = load_cost;  ///< Of one element, computed from what is in memory.
    int64_t row_length =
        0;                  ///< Of a reduction with cached rows that it is an elementwise image of.
    bool survives = false;  ///< Something refers to it after the plan has run.
  };

  void estimate(int slot) {
    const Node& node = survey_.node(slot);
    NodeState& state = nodes_[slot];
    if (node.is_source()) state.cost = 0;
    if (node.kind == Kind::reduce && drafts_.has_cached_rows(node))
      state.row_length = node.reduced_shape().product();
    if (!node.is_fusible() || node.kind == Kind::reduce) return;
    const bool copies = node.op == Op::cast && node.operands[0].node->dtype == node.dtype;
    state.cost = node.kind == Kind::gather ? gather_cost : copies ? 0 : info(node.op).cost;
    for (size_t operand = 0; operand < node.operands.size(); ++operand) {
      const NodeState& source = nodes_[survey_.edge(slot, operand).slot];
      state.cost = node.kind == Kind::join ? std::max(state.cost, source.cost)
                                           : std::min(state.cost + source.cost, launch_cost);
      if (node.operands[operand].node->size == node.size)
        state.row_length = std::max(state.row_length, source.row_length);
    }
  }

  void decide(int slot) {
    const Node& node = survey_.node(slot);
    const Survey::Entry& entry = survey_.entries[slot];
    NodeState& state = nodes_[slot];
    state.survives |= entry.is_root || entry.is_held;
    if (node.kind == Kind::data) return;
    const Drafts::Readers& readers = drafts_.readers(slot);
    const bool needs_buffer = entry.is_root || readers.memory_step >= 0;
    // Nothing reads a node that lies only in the unread pieces of a join.
    const bool is_read = needs_buffer || !readers.uses.empty();
    if (is_read && node.index_rule.function != nullptr) plan_.checked_slots.push_back(slot);
    if (is_read && !stays_in_registers(slot, needs_buffer)) {
      if (node.is_fusible() || node.is_source()) {
        store(slot);
      } else {
        drafts_.add_own_step(slot);
      }
      if (state.survives) plan_.surviving_slots.push_back(slot);
      return;
    }
    if (is_read && entry.is_held) plan_.dropped_slots.push_back(slot);
    for (size_t operand = 0; operand < node.operands.size(); ++operand) {
      nodes_[survey_.edge(slot, operand).slot].survives |= state.survives;
    }
  }

  /// Expands the node into its uses where that is possible and pays.
  bool stays_in_registers(int slot, bool needs_buffer) {
    const Node& node = survey_.node(slot);
    if (node.is_source()) return drafts_.try_inline(slot) && !needs_buffer;
    return node.is_fusible() && !needs_buffer && should_inline(slot) && drafts_.try_inline(slot);
  }

  bool should_inline(int slot) const {
    const Node& node = survey_.node(slot);
    const std::vector<Drafts::Use>& uses = drafts_.readers(slot).uses;

    if (!fuse_ || survey_.entries[slot].is_reused) return false;
    if (node.kind == Kind::join) return true;  // it costs nothing; each piece decides for itself
    if (node.kind == Kind::reduce) return uses.size() == 1 && !nodes_[slot].survives;
    if (count_recomputations(uses) > max_recomputations) return false;
    double evaluations = 0;
    for (const Drafts::Use use : uses)
      evaluations += count_evaluations(use, nodes_[slot].row_length);
    const auto size = static_cast<double>(node.size);
    return evaluations <= size || (evaluations - size) * (nodes_[slot].cost - load_cost) <=
                                      size * store_cost + launch_cost;
  }

  /// The boxes of one step share its elements among them, so only the busiest counts.
  int count_recomputations(const std::vector<Drafts::Use>& uses) const {
    std::map<int, int> by_draft;
    std::map<int, int> by_step;
    int total = 0;
    for (const Drafts::Use use : uses) {
      int& busiest = by_step[drafts_.draft(use.draft).step];
      if (++by_draft[use.draft] > busiest) {
        ++busiest;
        ++total;
      }
    }
    return total;
  }

  double count_evaluations(Drafts::Use use, int64_t row_length) const {
    const Draft& draft = drafts_.draft(use.draft);
    const Layout& layout = drafts_.value(use).layout;
    int varying_axes = layout.rank();
    if (is_constant_from(layout, 0)) {
      varying_axes = 0;
    } else if (!draft.has_reduced_axes()) {
      // The reduction behind this node is about to make those trailing axes the reduced ones.
      varying_axes = broadcast_tail(layout, row_length).value_or(varying_axes);
    } else if (is_constant_from(layout, draft.row_rank)) {
      varying_axes = draft.row_rank;
    }
    return static_cast<double>(layout.shape.slice(0, varying_axes).product());
  }

  void store(int slot) {
    const Drafts::Readers& readers = drafts_.readers(slot);
    int first_reader = readers.memory_step;
    for (const Drafts::Use use : readers.uses)
      first_reader = std::max(first_reader, drafts_.draft(use.draft).step);
    if (fuse_ && first_reader > readers.memory_step) {
      const auto draft = drafts_.open_draft(first_reader);
      if (draft && drafts_.try_store_where_used(*draft, slot)) return;
    }
    const int newest = drafts_.step_count() - 1;
    for (int step = newest; fuse_ && step > std::max(first_reader, newest - merge_window); --step) {
      const auto draft = drafts_.open_draft(step);
      if (draft && drafts_.try_store_beside(*draft, slot)) return;
    }
    drafts_.store_in_new_step(slot);
  }

  Step finish(int index) const {
    const Drafts::OpenStep& open = drafts_.step(index);
    Step step{open.slot};
    for (const int draft : open.drafts) {
      step.regions.push_back(lower(drafts_.draft(draft), survey_, backend_));
      for (const Draft::Output& output : drafts_.draft(draft).outputs)
        step.results.push_back(output.slot);
    }
    std::ranges::sort(step.results);
    step.results.erase(std::ranges::unique(step.results).begin(), step.results.end());

    const auto dies_here = [&](int slot) {
      return !nodes_[slot].survives && drafts_.readers(slot).last_step == index;
    };
    if (open.slot != no_slot) {
      const Node& node = survey_.node(open.slot);
      if (node.kind == Kind::update || (node.kernel && node.kernel->updates_first_input)) {
        step.copy = copy_program(node.dtype, backend_);
        const int base = survey_.edge(open.slot, 0).slot;
        if (dies_here(base)) step.donor = base;
      }
    } else if (const PlannedRegion& only = step.regions.front();
               step.regions.size() == 1 && only.program->passes == 0) {
      for (const Source& source : only.sources) {
        if (source.role == Source::Role::load && dies_here(source.slot) &&
            can_overwrite(only, source.slot, step.results.back())) {
          step.donor = source.slot;
        }
      }
    }
    return step;
  }

  /// Whether the region reads an input only at the places where it stores a result.
  bool can_overwrite(const PlannedRegion& planned, int input, int result) const {
    const Node& from = survey_.node(input);
    const Node& to = survey_.node(result);
    if (from.size != to.size || from.dtype != to.dtype || to.kind == Kind::join) return false;
    const auto stored = std::ranges::find(planned.sources, result, &Source::slot);
    const Access& store = planned.region.accesses[stored - planned.sources.begin()];
    for (size_t index = 0; index < planned.sources.size(); ++index) {
      const Source& source = planned.sources[index];
      const Access& access = planned.region.accesses[index];
      if (source.slot == input &&
          (source.role != Source::Role::load || source.anchor != Survey::no_offset ||
           access.offset != store.offset || access.strides != store.strides)) {
        return false;
      }
    }
    return stored->role == Source::Role::store;
  }

  const Survey& survey_;
  Backend& backend_;
  const bool fuse_;
  Drafts drafts_;
  std::vector<NodeState> nodes_;
  Plan plan_;
};

/// Loads of one node share a buffer.
int count_buffers(const PlannedRegion& planned) {
  std::set<int> loaded;
  for (const Source& source : planned.sources) {
    if (source.role == Source::Role::load || source.role == Source::Role::gather)
      loaded.insert(source.slot);
  }
  return static_cast<int>(loaded.size() + planned.program->stores.size());
}

}  // namespace

Plan make_plan(const Survey& survey, Backend& backend, bool fuse) {
  Plan hopeful = Planner(survey, backend, fuse, true).plan();
  for (const Step& step : hopeful.steps) {
    for (const PlannedRegion& planned : step.regions) {
      if (count_buffers(planned) > backend.limits().region_buffers)
        return Planner(survey, backend, fuse, false).plan();
    }
  }
  return hopeful;
}

}  // namespace strida
