#pragma once

#include <optional>
#include <span>
#include <vector>

#include "array/selection.hpp"

namespace strida {

/// What stands between the brackets of `x[...]`, laid over the axes of `x` by NumPy's rules.
class Key {
 public:
  /// An array of integers or a mask, with the axes of `x` that it indexes.
  struct Term {
    Array array;
    int first_axis;
    Layout axes;
  };

  /// A 0-d integer array is read now and acts as an integer, unless `gathers` is set.
  Key(const Array& x, std::span<const Index> indices, bool gathers = false);

  /// Whether it has no term and no bool, and so picks a view.
  bool is_basic() const { return terms_.empty() && !picked_shape_; }
  /// The axes that remain beside those of the terms.
  Array view() const { return Handle::view(x_, view_); }
  /// Where among them the axes that the terms pick go.
  int place() const { return is_separated_ ? 0 : place_.value_or(0); }
  /// Null unless the only term is a mask.
  const Term* lone_mask() const;

  /// Counts the true elements of each mask.
  Selection selection() const;

 private:
  void add(const Index& index, int skipped_axes, bool gathers);
  void add_position(int64_t position);
  void add_slice(const Slice& slice);
  void keep_axes(int count);
  void add_flag(bool keep);
  void add_term(const Array& array);
  void note_advanced_index();

  const Array& x_;
  int axis_ = 0;
  Layout view_;
  std::vector<Term> terms_;
  std::optional<Shape> picked_shape_;  ///< Of the bools, each an index array of 1 element or none.
  std::optional<int> place_;
  bool has_gap_ = false, is_separated_ = false;
};

}  // namespace strida
