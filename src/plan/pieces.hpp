#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "plan/survey.hpp"

// Where a view of a join node finds its elements.

namespace strida {

/// The whole view lies in one operand.
struct InPiece {
  int operand;
  Layout layout;
};

/// The view leaves its first piece after `length` steps along `axis`.
struct Cut {
  int axis;
  int64_t length;
};

/// Nothing when the boundaries do not lie along the view's axes.
std::optional<std::variant<InPiece, Cut>> locate(const Survey& survey, int slot,
                                                 const Layout& view);

/// Into how many boxes a space must be cut, along its first `axes`, for each of these views to lie
/// in one piece. Nothing if that cannot be done in `limit`.
std::optional<int> count_boxes(const Survey& survey, int slot, const std::vector<Layout>& views,
                               int axes, int limit);

}  // namespace strida
