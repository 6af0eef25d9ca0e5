#include "plan/drafts.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/layout.hpp"
#include "plan/pieces.hpp"

namespace strida {
namespace {

using Kind = Node::Kind;

constexpr size_t max_region_values = 192;
constexpr int max_passes = 4;
constexpr int max_boxes = 32;  // rolls both ways along three axes make 27
constexpr int64_t max_cached_row = 32'768;
constexpr int64_t max_strided_cached_row = 64;

}  // namespace

Drafts::Drafts(const Survey& survey, const Limits& limits, bool is_hopeful)
    : survey_(survey), limits_(limits), is_hopeful_(is_hopeful), readers_(survey.size()) {
  may_repeat_passes_ = std::ranges::all_of(survey.entries, [&](const Survey::Entry& entry) {
    return limits.fits_kernel(entry.node->size, itemsize(entry.node->dtype));
  });
}

std::optional<int> Drafts::open_draft(int step) const {
  if (steps_[step].slot != no_slot || steps_[step].drafts.size() != 1) return {};
  return steps_[step].drafts.front();
}

bool Drafts::has_cached_rows(const Node& reduction) const {
  const Layout& layout = reduction.operands[0].layout;
  const int64_t length = reduction.reduced_shape().product();
  if (!may_repeat_passes_ || length > max_cached_row) return false;
  if (length <= max_strided_cached_row) return true;
  const Dims order = axes_by_stride(layout.strides);
  for (const int64_t axis : order | std::views::reverse) {
    if (layout.shape[axis] > 1 && layout.strides[axis] != 0) return axis >= reduction.shape.size();
  }
  return true;
}

int Drafts::add_draft(Draft draft) {
  const auto index = static_cast<int>(drafts_.size());
  steps_[draft.step].drafts.push_back(index);
  drafts_.push_back(std::move(draft));
  return index;
}

void Drafts::need_in_memory(int slot, int step) {
  readers_[slot].memory_step = std::max(readers_[slot].memory_step, step);
  readers_[slot].last_step = std::min(readers_[slot].last_step, step);
}

/// The region's value for a view of a node, which is made if it is new.
int Drafts::request(int draft, Survey::Edge edge, Layout layout, int passes_after) {
  const bool is_constant = survey_.node(edge.slot).kind == Kind::constant;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] == 1 || is_constant) layout.strides[axis] = 0;
  }
  std::vector<Draft::Value>& values = drafts_[draft].values;
  for (Draft::Value& known : values) {
    if (known.slot == edge.slot && known.anchor == edge.anchor && known.layout == layout) {
      known.passes_after = std::max(known.passes_after, passes_after);
      return static_cast<int>(&known - values.data());
    }
  }
  values.push_back({edge.slot, std::move(layout), edge.anchor, passes_after});
  Readers& readers = readers_[edge.slot];
  readers.uses.push_back({draft, static_cast<int>(values.size()) - 1});
  readers.last_step = std::min(readers.last_step, drafts_[draft].step);
  return readers.uses.back().value;
}

/// Whether the region can take the node's operands in its place, and so many buffers more.
bool Drafts::has_room(int draft, int slot, int more_buffers) const {
  const Draft& region = drafts_[draft];
  std::vector<int> loaded;
  const auto note = [&](int source) {
    const Node& input = survey_.node(source);
    const bool may_be_fused = source < slot && (input.is_fusible() || input.is_source());
    if (source != slot && input.kind != Kind::constant && !(is_hopeful_ && may_be_fused))
      loaded.push_back(source);
  };
  for (const Draft::Value& known : region.values) {
    if (!known.is_computed) {
      note(known.slot);
    } else if (survey_.node(known.slot).kind == Kind::gather) {
      note(survey_.edge(known.slot, 0).slot);
    }
  }
  const Node& node = survey_.node(slot);
  for (size_t operand = 0; node.kind != Kind::join && operand < node.operands.size(); ++operand) {
    note(survey_.edge(slot, operand).slot);
  }
  std::ranges::sort(loaded);
  const auto distinct = loaded.size() - std::ranges::unique(loaded).size();
  // Stopping at a broadcast would store it. So its reduction keeps out of a crowded region, and the
  // broadcast itself may overfill one.
  size_t allowed_values = max_region_values;
  if (node.kind == Kind::reduce && node.operands[0].node->is_expansion()) {
    allowed_values /= 2;
    more_buffers += region.values.size() > 1 ? limits_.region_buffers / 2 : 0;
  } else if (node.is_expansion() && region.has_reduced_axes()) {
    allowed_values *= 4;
  }
  return region.values.size() < allowed_values &&
         static_cast<int>(distinct + region.outputs.size()) + more_buffers <=
             limits_.region_buffers;
}

void Drafts::add_own_step(int slot) {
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
  const int draft = add_draft({step, node.operands[0].layout.shape});
  const int written = request(draft, survey_.edge(slot, 1), survey_.layout(slot, 1), 0);
  drafts_[draft].outputs.push_back({written, slot, survey_.layout(slot, 0), base.anchor});
}

void Drafts::store_in_new_step(int slot) {
  const Node& node = survey_.node(slot);
  steps_.emplace_back();
  if (node.kind == Kind::join) {
    store_join(slot);
  } else {
    try_store(add_draft({step_count() - 1, node.shape}), slot, dense_layout(node.shape), 0);
  }
}

bool Drafts::try_inline(int slot) {
  if (survey_.node(slot).kind == Kind::join) return try_inline_join(slot);
  const std::vector<Use>& uses = readers_[slot].uses;
  std::vector<Expansion> expansions;
  for (const Use use : uses) {
    auto expansion = try_expansion(use.draft, slot, value(use).layout, value(use).passes_after);
    if (!expansion || !(survey_.node(slot).is_source() || has_room(use.draft, slot, 0)))
      return false;
    expansions.push_back(std::move(*expansion));
  }
  for (size_t index = 0; index < uses.size(); ++index) expand(uses[index], expansions[index]);
  return true;
}

bool Drafts::try_store_where_used(int draft, int slot) {
  const std::vector<Use>& uses = readers_[slot].uses;
  const Node& node = survey_.node(slot);
  if (node.is_source() || node.kind == Kind::join ||
      std::ranges::count(uses, draft, &Use::draft) != 1)
    return false;
  const Draft& region = drafts_[draft];
  const Draft::Value& used = value(*std::ranges::find(uses, draft, &Use::draft));
  const int varying_axes =
      is_constant_from(used.layout, region.row_rank) ? region.row_rank : region.shape.size();
  const bool once = node.kind == Kind::reduce ||  // `try_reduction` sees to it
                    covers_exactly(slice_axes(used.layout, 0, varying_axes), node.size);
  return once && has_room(draft, slot, 1) && try_store(draft, slot, used.layout, used.passes_after);
}

bool Drafts::try_store_beside(int draft, int slot) {
  const Node& node = survey_.node(slot);
  const Draft& region = drafts_[draft];
  const bool same_space =
      region.row_shape() == node.shape &&
      (!region.has_reduced_axes() ||
       (node.kind == Kind::reduce && region.reduced_shape() == node.reduced_shape()));
  if (!same_space || node.kind == Kind::join || !has_room(draft, slot, 1)) return false;
  Layout layout{region.shape, dense_layout(node.shape).strides};
  while (layout.strides.size() < layout.rank()) layout.strides.push_back(0);
  return try_store(draft, slot, std::move(layout), 0);
}

bool Drafts::try_store(int draft, int slot, Layout view, int passes_after) {
  const auto expansion = try_expansion(draft, slot, view, passes_after);
  if (!expansion) return false;
  const int stored = request(draft, {slot, Survey::no_offset}, view, passes_after);
  drafts_[draft].outputs.push_back({stored, slot, std::move(view)});
  expand({draft, stored}, *expansion);
  return true;
}

std::optional<Drafts::Expansion> Drafts::try_expansion(int draft, int slot, const Layout& layout,
                                                       int passes_after) const {
  const Node& node = survey_.node(slot);
  if (node.kind == Kind::reduce) return try_reduction(draft, slot, layout, passes_after);
  Expansion expansion{{}, drafts_[draft].row_rank};
  for (size_t operand = 0; operand < node.operands.size(); ++operand) {
    auto composed = compose(layout, survey_.layout(slot, operand));
    if (!composed) return {};
    expansion.operands.push_back(std::move(*composed));
  }
  return expansion;
}

/// A reduction joins a region that uses each of its results for exactly one row.
std::optional<Drafts::Expansion> Drafts::try_reduction(int draft, int slot, const Layout& layout,
                                                       int passes_after) const {
  const Draft& region = drafts_[draft];
  if (!open_draft(region.step)) return {};
  const Node& node = survey_.node(slot);
  const Shape extents = node.reduced_shape();
  Expansion expansion{{}, region.row_rank};
  if (!region.has_reduced_axes()) {
    if (const auto axis = broadcast_tail(layout, extents.product())) {
      expansion.row_rank = *axis;
      passes_after = 1;
    } else {
      expansion.added_axes = extents;
    }
  }
  const Shape space = expansion.added_axes.empty()
                          ? region.shape.slice(expansion.row_rank, region.shape.size())
                          : extents;
  const Layout rows = slice_axes(layout, 0, expansion.row_rank);
  if (space.product() != extents.product() || !is_constant_from(layout, expansion.row_rank) ||
      !covers_exactly(rows, node.size) ||
      (passes_after > 0 && (passes_after >= max_passes || !has_cached_rows(node)))) {
    return {};
  }
  const Layout operand = survey_.layout(slot, 0);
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

void Drafts::expand(Use use, const Expansion& expansion) {
  Draft& region = drafts_[use.draft];
  if (expansion.row_rank != region.row_rank) region.reduce_from(expansion.row_rank);
  if (!expansion.added_axes.empty()) region.add_reduced_axes(expansion.added_axes);
  value(use).is_computed = true;
  const int slot = value(use).slot;
  const Kind kind = survey_.node(slot).kind;
  const int passes_after = value(use).passes_after + (kind == Kind::reduce ? 1 : 0);
  for (size_t operand = 0; operand < expansion.operands.size(); ++operand) {
    const Survey::Edge edge = survey_.edge(slot, operand);
    if (kind == Kind::gather && operand == 0) {
      value(use).gather_source = expansion.operands[0];
      need_in_memory(edge.slot, region.step);
    } else {
      const int argument = request(use.draft, edge, expansion.operands[operand], passes_after);
      value(use).arguments[operand] = argument;
    }
  }
}

/// Cuts each region that reads the join until every view of it lies in one piece.
bool Drafts::try_inline_join(int slot) {
  const std::vector<Use>& uses = readers_[slot].uses;
  std::map<int, std::vector<Layout>> views_by_draft;
  for (const Use use : uses) views_by_draft[use.draft].push_back(value(use).layout);
  std::map<int, int> added_boxes_by_step;
  for (const auto& [draft, views] : views_by_draft) {
    const Draft& region = drafts_[draft];
    const OpenStep& step = steps_[region.step];
    int& added = added_boxes_by_step[region.step];
    // One box of a write could change what the next has yet to read.
    const int spare =
        step.slot != no_slot ? 0 : max_boxes - static_cast<int>(step.drafts.size()) - added;
    const auto boxes = count_boxes(survey_, slot, views, region.row_rank, 1 + spare);
    const auto pieces_read =
        is_hopeful_ ? 1 : std::min(views.size(), survey_.node(slot).operands.size());
    if (!boxes || !has_room(draft, slot, static_cast<int>(pieces_read))) return false;
    added += *boxes - 1;
  }
  for (size_t index = 0; index < uses.size();) {  // splitting adds uses
    const Use use = uses[index];
    const auto found = *locate(survey_, slot, value(use).layout);
    if (const Cut* cut = std::get_if<Cut>(&found)) {
      split(use.draft, cut->axis, cut->length, slot);
      continue;
    }
    const auto& [operand, layout] = std::get<InPiece>(found);
    const int argument =
        request(use.draft, survey_.edge(slot, operand), layout, value(use).passes_after);
    value(use).arguments[0] = argument;
    value(use).is_computed = true;
    ++index;
  }
  return true;
}

void Drafts::split(int draft, int axis, int64_t length, int undecided_slot) {
  const int rest = add_draft(drafts_[draft]);
  drafts_[rest].narrow(axis, length, drafts_[rest].shape[axis]);
  drafts_[draft].narrow(axis, 0, length);
  for (int index = 0; index < std::ssize(drafts_[rest].values); ++index) {
    const Draft::Value& copied = drafts_[rest].values[index];
    if (copied.slot <= undecided_slot && !copied.is_computed)
      readers_[copied.slot].uses.push_back({rest, index});
  }
}

/// Neighbouring pieces of one shape share a region, and so the work behind them.
void Drafts::store_join(int slot) {
  const Node& join = survey_.node(slot);
  const Dims strides = dense_layout(join.shape).strides;
  std::optional<int> draft;
  for (int piece = 0; piece < std::ssize(join.operands); ++piece) {
    Layout destination{join.operands[piece].layout.shape, strides};
    for (int axis = 0; axis < strides.size(); ++axis)
      destination.offset += join.origins[piece][axis] * strides[axis];
    // Half of the room is left for what the pieces are made from.
    if (!draft || drafts_[*draft].shape != destination.shape ||
        (drafts_[*draft].outputs.size() > 1 &&
         !has_room(*draft, slot, 2 + limits_.region_buffers / 2))) {
      draft = add_draft({step_count() - 1, destination.shape});
    }
    const int stored = request(*draft, survey_.edge(slot, piece), survey_.layout(slot, piece), 0);
    drafts_[*draft].outputs.push_back({stored, slot, std::move(destination)});
  }
}

}  // namespace strida
