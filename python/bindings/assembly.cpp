// The functions that put arrays together and take them apart.

#include <nanobind/stl/string_view.h>

#include "core/error.hpp"
#include "exchange.hpp"
#include "strida/matrices.hpp"
#include "strida/padding.hpp"
#include "strida/stacking.hpp"

namespace strida::python {
namespace {

using Arrays = std::vector<Array>;
using SplitEvenly = Arrays (*)(const Array&, int64_t, const SplitOptions&);

int64_t integer_in(nb::handle object) {
  if (is_sequence(object)) fail_type("an integer", object);
  return Convert<Dims>::from(object)[0];
}

nb::typed<nb::list, Array> split_by(SplitEvenly evenly, const Array& x, Data where, int axis) {
  const auto parts = [&] {
    if (!is_sequence(where.object)) return evenly(x, integer_in(where.object), {axis});
    std::vector<int64_t> indices;
    for (const nb::handle index : where.object) indices.push_back(integer_in(index));
    return split_at(x, indices, {axis});
  };
  return nb::borrow<nb::typed<nb::list, Array>>(nb::list(nb::cast(parts())));
}

/// NumPy's spellings: one value, a pair, or a sequence of those.
template <class T, class Read>
AtEnds<T> at_ends(nb::handle object, const Read& read) {
  const auto pair_in = [&](nb::handle ends) -> typename AtEnds<T>::Pair {
    if (!is_sequence(ends)) return {read(ends), read(ends)};
    const size_t count = nb::len(ends);
    if (count != 1 && count != 2) {
      fail<ValueError>("pad: expected a (before, after) pair, got {} values", count);
    }
    return {read(ends[0]), read(ends[count - 1])};
  };
  if (!is_sequence(object) || nb::len(object) == 0 || !is_sequence(object[0])) {
    return {pair_in(object)};
  }
  std::vector<typename AtEnds<T>::Pair> pairs;
  for (const nb::handle ends : object) pairs.push_back(pair_in(ends));
  return pairs;
}

PadMode pad_mode_named(std::string_view name) {
  if (name == "constant") return PadMode::constant;
  if (name == "edge") return PadMode::edge;
  if (name == "reflect") return PadMode::reflect;
  if (name == "symmetric") return PadMode::symmetric;
  if (name == "wrap") return PadMode::wrap;
  fail<ValueError>(
      "pad: expected mode 'constant', 'edge', 'reflect', 'symmetric' or 'wrap', got '{}'", name);
}

Array padded(const Array& x, Data widths, std::string_view mode, Data values) {
  return pad(x, at_ends<int64_t>(widths.object, integer_in),
             {pad_mode_named(mode), at_ends<Scalar>(values.object, Convert<Scalar>::from)});
}

Arrays grids(const nb::args& arrays, std::string_view indexing, bool sparse) {
  if (indexing != "xy" && indexing != "ij") {
    fail<ValueError>("meshgrid: expected indexing 'xy' or 'ij', got '{}'", indexing);
  }
  return meshgrid(Convert<Arrays>::from(arrays),
                  {indexing == "xy" ? GridIndexing::xy : GridIndexing::ij, sparse});
}

void bind_stacks(nb::module_& module) {
  module.def("vstack", vstack, "tup"_a, "Arrays joined along the first axis; a vector is a row.");
  module.def("hstack", hstack, "tup"_a, "Arrays joined along the second axis, or the only one.");
  module.def("dstack", dstack, "tup"_a, "Arrays joined along the third axis.");
  module.def("column_stack", column_stack, "tup"_a,
             "Arrays joined along the second axis; a vector is a column.");
  module.def(
      "append",
      [](const Array& x, Data values, std::optional<int> axis) {
        return concat({x, to_array_beside(values.object, x)}, {axis});
      },
      "arr"_a, "values"_a, "axis"_a = nb::none(),
      "`concat` of the two, which are flattened unless an axis is given.");
}

void bind_splits(nb::module_& module) {
  module.def(
      "unstack", [](const Array& x, int axis) { return unstack(x, {axis}); }, "x"_a, "axis"_a = 0,
      "A view of each slice along `axis`, without that axis.");
  const auto bind = [&](const char* name, SplitEvenly evenly, const char* description) {
    module.def(
        name,
        [evenly](const Array& x, Data where, int axis) { return split_by(evenly, x, where, axis); },
        "ary"_a, "indices_or_sections"_a, "axis"_a = 0, description);
  };
  bind("split", split, "Views of so many equal parts, or of the parts between these indices.");
  bind("array_split", array_split,
       "`split`, but the first parts are one longer where the extent does not divide.");
  module.def(
      "vsplit", [](const Array& x, Data where) { return split_by(split, x, where, 0); }, "ary"_a,
      "indices_or_sections"_a, "`split` along the first axis.");
  module.def(
      "hsplit",
      [](const Array& x, Data where) { return split_by(split, x, where, x.ndim() > 1 ? 1 : 0); },
      "ary"_a, "indices_or_sections"_a, "`split` along the second axis, or the only one.");
}

void bind_padding(nb::module_& module) {
  module.def("pad", padded, "array"_a, "pad_width"_a, "mode"_a = "constant", nb::kw_only(),
             "constant_values"_a = 0,
             "The array with margins, which may be wider than it is.\n\n"
             "Widths and values are one number, a (before, after) pair, or a pair for each axis.\n"
             "`mode` is 'constant', 'edge', 'reflect', 'symmetric' or 'wrap'.");
  module.def(
      "roll",
      [](const Array& x, const Dims& shift, const Axes& axis) { return roll(x, shift, {axis}); },
      "x"_a, "shift"_a, "axis"_a = nb::none(),
      "The elements moved `shift` places along `axis`, or along C order, in a circle.");
  module.def("tile", tile, "x"_a, "reps"_a, "`x` repeated as a whole along each axis.");
}

void bind_matrices(nb::module_& module) {
  const auto bind = [&](const char* name, Array (*function)(const Array&, const BandOptions&),
                        const char* description) {
    module.def(
        name, [function](const Array& x, int64_t k) { return function(x, {k}); }, "x"_a, "k"_a = 0,
        description);
  };
  bind("tril", tril, "Each matrix over the last two axes, with zeros above diagonal `k`.");
  bind("triu", triu, "Each matrix over the last two axes, with zeros below diagonal `k`.");
  bind("diag", diag, "The matrix with a vector on diagonal `k`, or that diagonal of a matrix.");
  bind("diagflat", diagflat, "The matrix with the flattened array on diagonal `k`.");
  module.def(
      "identity",
      [](int64_t n, std::optional<DType> dtype, std::optional<Device> device) {
        return identity(n, {dtype, device});
      },
      "n"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "The square matrix with ones on its diagonal.");
  module.def(
      "trace",
      [](const Array& x, int64_t offset, int axis1, int axis2, std::optional<DType> dtype) {
        return trace(x, {offset, axis1, axis2, dtype});
      },
      "a"_a, "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1, "dtype"_a = nb::none(),
      "The sum along `diagonal`.");
  module.def("meshgrid", grids, "arrays"_a, "indexing"_a = "xy", "sparse"_a = false,
             nb::sig("def meshgrid(*arrays: strida._typing.ArrayLike, indexing: str = 'xy', "
                     "sparse: bool = False) -> tuple[Array, ...]"),
             "For each vector, its coordinate at every point of the grid that they span.\n\n"
             "With 'xy' the first runs along the second axis; with 'ij' each along its own.");
}

}  // namespace

void bind_assembly(nb::module_& module) {
  bind_stacks(module);
  bind_splits(module);
  bind_padding(module);
  bind_matrices(module);
}

}  // namespace strida::python
