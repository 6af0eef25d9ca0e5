#include "array/join.hpp"

#include "array/arguments.hpp"
#include "strida/complex.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {

Array join(const Shape& shape, const std::vector<Piece>& pieces) {
  const Array& model = pieces.front().value;
  if (is_complex(model.dtype())) {
    const auto join_part = [&](Array (*part)(const Array&)) {
      std::vector<Piece> parts = pieces;
      for (Piece& piece : parts) piece.value = part(piece.value);
      return join(shape, parts);
    };
    return complex(join_part(real), join_part(imag));
  }
  NodeRef node = make_node(Node::Kind::join, model.dtype(), model.device(), shape);
  std::vector<Input> inputs;
  for (const Piece& piece : pieces) {
    if (piece.value.size() == 0) continue;
    inputs.emplace_back(piece.value);
    node->origins.push_back(piece.origin);
  }
  return record_array(std::move(node), inputs);
}

Array concat(const std::vector<Array>& arrays, const JoinOptions& options) {
  if (arrays.empty()) fail<ValueError>("concat: expected at least one array");
  if (!options.axis) {
    std::vector<Array> flat;
    flat.reserve(arrays.size());
    for (const Array& x : arrays) flat.push_back(reshape(x, {-1}));
    return concat(flat);
  }
  const Array& first = arrays.front();
  const int axis = checked_axis("concat", *options.axis, first.ndim());
  DType dtype = first.dtype();
  Shape shape = first.shape();
  int64_t total = 0;
  for (const Array& x : arrays) {
    require_same_device("concat", first, x);
    if (x.ndim() == shape.size()) shape[axis] = x.shape()[axis];
    if (x.shape() != shape) {
      fail<ValueError>("concat: expected shapes that differ only on axis {}, got {} and {}", axis,
                       to_string(first.shape()), to_string(x.shape()));
    }
    total += shape[axis];
    dtype = promote_types(dtype, x.dtype());
  }
  shape[axis] = total;
  std::vector<Piece> pieces;
  Dims origin = Dims::filled(shape.size(), 0);
  for (const Array& x : arrays) {
    pieces.push_back({astype(x, dtype, {.copy = false}), origin});
    origin[axis] += x.shape()[axis];
  }
  return join(shape, pieces);
}

Array stack(const std::vector<Array>& arrays, const JoinOptions& options) {
  if (arrays.empty()) fail<ValueError>("stack: expected at least one array");
  const int axis = checked_axis("stack", options.axis.value_or(0), arrays.front().ndim() + 1);
  std::vector<Array> slices;
  for (const Array& x : arrays) {
    if (x.shape() != arrays.front().shape()) {
      fail<ValueError>("stack: expected arrays of one shape, got {} and {}",
                       to_string(arrays.front().shape()), to_string(x.shape()));
    }
    slices.push_back(expand_dims(x, axis));
  }
  return concat(slices, {axis});
}

}  // namespace strida
