#pragma once

#include <array>
#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace strida {

/// A region while it grows, from its stores towards its loads.
struct Draft {
  /// One node as seen through one layout over the region's space.
  struct Value {
    int slot;
    Layout layout;
    int anchor = Survey::no_offset;
    /// Passes over the reduced axes that need this value; 0 if only the rows' epilogue does.
    int passes_after = 0;
    /// Loaded, unless the planner expands it into its operands.
    bool is_computed = false;
    std::array<int, 3> arguments = {};
    Layout gather_source = {};
  };

  struct Output {
    int value;
    int slot;
    Layout layout;
    int anchor = Survey::no_offset;
  };

  Draft(int of_step, const Shape& space) : step(of_step), shape(space), row_rank(space.size()) {}

  bool has_reduced_axes() const { return row_rank < shape.size(); }
  Shape row_shape() const { return shape.slice(0, row_rank); }
  Shape reduced_shape() const { return shape.slice(row_rank, shape.size()); }

  /// Appends reduced axes, along which all that is here already is constant.
  void add_reduced_axes(const Shape& extents);
  /// Makes the axes from `axis` on the reduced ones, so all that is here runs in a last pass.
  void reduce_from(int axis);
  /// Keeps only [first, last) of an axis.
  void narrow(int axis, int64_t first, int64_t last);

  int step;
  Shape shape;
  int row_rank;
  std::vector<Value> values;
  std::vector<Output> outputs;
};

/// Whether the layout stays in place along every axis from `axis` on.
bool is_constant_from(const Layout& layout, int axis);

/// Keeps only [first, last) of an axis.
void narrow(Layout& layout, int axis, int64_t first, int64_t last);

/// The first of the trailing axes, `length` elements in all, along which the layout is constant.
std::optional<int> broadcast_tail(const Layout& layout, int64_t length);

/// The axes in [first, last) of a layout.
Layout slice_axes(const Layout& layout, int first, int last);

PlannedRegion lower(const Draft& draft, const Survey& survey, Backend& backend);

/// A program that stores access 0 to access 1.
std::unique_ptr<Program> copy_program(DType dtype, Backend& backend);

}  // namespace strida
