#include "plan/pieces.hpp"

#include "core/layout.hpp"
#include "plan/draft.hpp"

namespace strida {
namespace {

/// The piece that holds the element at a flat position.
int piece_at(const Node& join, int64_t position) {
  const Dims place = coordinates_of(position, join.shape);
  for (int piece = 0;; ++piece) {
    bool holds = true;
    for (int axis = 0; axis < place.size(); ++axis) {
      const int64_t within = place[axis] - join.origins[piece][axis];
      holds &= within >= 0 && within < join.operands[piece].layout.shape[axis];
    }
    if (holds) return piece;
  }
}

/// Where a coordinate, which starts in [0, extent), leaves that range, if just one axis moves it.
std::optional<Cut> first_exit(const Layout& coordinate, int64_t extent) {
  std::optional<Cut> cut;
  for (int axis = 0; axis < coordinate.rank(); ++axis) {
    const int64_t step = coordinate.strides[axis];
    if (step == 0) continue;
    if (cut) return {};
    cut = {axis,
           (step > 0 ? extent - 1 - coordinate.offset : coordinate.offset) / std::abs(step) + 1};
  }
  return cut;
}

}  // namespace

std::optional<std::variant<InPiece, Cut>> locate(const Survey& survey, int slot,
                                                 const Layout& view) {
  const Node& join = survey.node(slot);
  const int piece = piece_at(join, view.offset);
  const Dims& origin = join.origins[piece];
  Layout continued =
      survey.layout(slot, piece);  // the piece's strides, carried on over the whole join
  for (int axis = 0; axis < origin.size(); ++axis) {
    const int64_t extent = continued.shape[axis];
    continued.offset -= origin[axis] * continued.strides[axis];
    if (extent == join.shape[axis]) continue;
    Layout along{join.shape, Dims::filled(origin.size(), 0), -origin[axis]};
    along.strides[axis] = 1;
    const auto coordinate = compose(view, along);
    if (!coordinate) return {};
    if (const auto [first, last] = reach(*coordinate); first < 0 || last >= extent)
      return first_exit(*coordinate, extent);
  }
  continued.shape = join.shape;
  auto layout = compose(view, continued);
  if (!layout) return {};
  return InPiece{piece, std::move(*layout)};
}

std::optional<int> count_boxes(const Survey& survey, int slot, const std::vector<Layout>& views,
                               int axes, int limit) {
  std::vector<std::vector<Layout>> boxes = {views};
  for (size_t box = 0; box < boxes.size(); ++box) {
    for (size_t view = 0; view < views.size();) {
      const auto found = locate(survey, slot, boxes[box][view]);
      if (!found) return {};
      const Cut* cut = std::get_if<Cut>(&*found);
      if (cut == nullptr) {
        ++view;
        continue;
      }
      if (cut->axis >= axes || std::ssize(boxes) >= limit) return {};
      boxes.push_back(boxes[box]);
      for (Layout& rest : boxes.back()) narrow(rest, cut->axis, cut->length, rest.shape[cut->axis]);
      for (Layout& start : boxes[box]) narrow(start, cut->axis, 0, cut->length);
    }
  }
  return boxes.size();
}

}  // namespace strida
