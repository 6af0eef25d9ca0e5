#include "strida/indexing.hpp"

#include "array/arguments.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

/// As int32 or int64, which is what kernels take.
Array kernel_indices(const char* function, const Array& x, const Array& indices) {
  require_same_device(function, x, indices);
  require_integer(function, "indices", indices);
  // Wrapped to a negative number, a huge index would count from the end.
  if (indices.dtype() == uint64) return astype(minimum(indices, INT64_MAX), int64);
  return astype(indices, promote_types(indices.dtype(), int32), {.copy = false});
}

void require_indexable(const IndexRule& rule, int64_t index_count) {
  if (rule.extent == 0 && index_count > 0) {
    fail<IndexError>("{}: every index is out of range for axis {} of size 0", rule.function,
                     rule.axis);
  }
}

/// `source` is a layout of `x` with the result's shape that stays at the start of `axis`.
Array gather(const char* function, const Array& x, int axis, Layout source, const Array& indices) {
  const IndexRule rule{function, axis, x.shape()[axis]};
  require_indexable(rule, source.size());
  require_kernel_size(function, x.device(), Handle::node(x)->size, itemsize(x.dtype()));
  NodeRef node = make_node(Node::Kind::gather, x.dtype(), x.device(), source.shape);
  node->index_rule = rule;
  node->gather_stride = Handle::layout(x).strides[axis];
  const Array picks = broadcast_checked(function, indices, source.shape);
  Input inputs[] = {{x, std::move(source)}, picks};
  return record_array(std::move(node), inputs);
}

Array with_trailing_axes(Array x, int count) {
  for (; count > 0; --count) x = expand_dims(x, -1);
  return x;
}

/// One scatter's arguments as [outer, count, inner], which the compositions below reuse.
struct ScatterSpace {
  IndexRule rule;
  Shape shape;  ///< Of the indices and updates, before their axes are merged.
  Array indices;

  Array as_three_axes(const Array& x) const {
    const Shape& own = x.shape();
    return reshape(x, {own.slice(0, rule.axis).product(), own[rule.axis],
                       own.slice(rule.axis + 1, own.size()).product()});
  }

  Array combine(const Array& x, const Array& updates, std::optional<Reduction> reduction) const {
    if (shape.product() == 0) return copy(x);
    require_kernel_size("scatter", x.device(), std::max(x.size(), shape.product()),
                        sizeof(int64_t));
    NodeRef node = make_node(Node::Kind::kernel, x.dtype(), x.device(), x.shape());
    node->index_rule = rule;
    node->kernel = std::make_unique<Primitive>(
        text("scatter ({}) of {} into {} along axis {}",
             reduction ? to_string(*reduction) : "overwrite", to_string(shape),
             to_string(x.shape()), rule.axis),
        [reduction](const Primitive::Call& call) {
          Tensor target = call.inputs[0];
          target.buffer = call.outputs[0].get();
          call.backend.scatter({reduction, target, call.inputs[1], call.inputs[2], call.fault});
        },
        true);
    const Array target = as_three_axes(copy(x));
    const Array places = bindable(indices);
    const Array values = bindable(updates);
    Input inputs[] = {target, places, values};
    return record_array(std::move(node), inputs);
  }

  /// A kernel binds a whole buffer, so a small view of a much larger array is copied out.
  Array bindable(const Array& x) const {
    const bool is_sparse = Handle::node(x)->size > shape.product();
    return as_three_axes(broadcast_to(is_sparse ? copy(x) : x, shape));
  }

  Array reduce(const Array& x, const Array& updates, Reduction reduction) const {
    if (x.dtype() == bool_) reduction = reduction == Reduction::sum ? Reduction::max : reduction;
    const DType wide = itemsize(x.dtype()) < 4 ? int32 : x.dtype();
    const Array result = combine(astype(x, wide, {.copy = false}),
                                 astype(updates, wide, {.copy = false}), reduction);
    return astype(result, x.dtype(), {.copy = false});
  }

  /// How many updates each element of `x` gets, in a shape that broadcasts to it.
  Array count_updates(const Array& x) const {
    ScatterSpace counting = *this;
    Shape counted = x.shape();
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (axis != rule.axis && indices.shape()[axis] == 1) counting.shape[axis] = counted[axis] = 1;
    }
    const CreateOptions options{shape[rule.axis] < INT32_MAX ? int32 : int64, x.device()};
    return counting.combine(zeros(counted, options), ones({}, options), Reduction::sum);
  }
};

ScatterSpace scatter_space(const Array& x, const Array& indices, const Array& updates, int axis) {
  Array places = kernel_indices("scatter", x, indices);
  if (places.ndim() <= 1) places = with_trailing_axes(places, x.ndim() - 1 - axis);
  while (indices.ndim() <= 1 && places.ndim() < x.ndim()) places = expand_dims(places, 0);
  if (places.ndim() != x.ndim()) {
    fail<ValueError>("scatter: expected indices with 1 or {} axes, got shape {}", x.ndim(),
                     to_string(indices.shape()));
  }
  Shape shape = x.shape();
  shape[axis] = places.shape()[axis];
  broadcast_checked("scatter", places, shape);
  broadcast_checked("scatter", updates, shape);
  const IndexRule rule{"scatter", axis, x.shape()[axis]};
  require_indexable(rule, shape.product());
  return {rule, shape, places};
}

Array scatter_mean(const ScatterSpace& space, const Array& x, const Array& updates,
                   bool include_self) {
  if (x.dtype() == bool_)
    fail<TypeError>("scatter: expected integers or floats for a mean, got bool");
  const DType wide = is_floating(x.dtype()) || x.dtype() == uint64 ? x.dtype() : int64;
  const Array start = include_self ? astype(x, wide, {.copy = false}) : zeros_like(x, {wide});
  const Array total = space.reduce(start, astype(updates, wide, {.copy = false}), Reduction::sum);
  const Array counts = space.count_updates(x);
  const Array divisor = astype(include_self ? counts + 1 : counts, wide);
  const Array mean =
      is_floating(wide) ? total / divisor : astype(floor_divide(total, divisor), x.dtype());
  return where(counts > 0, mean, x);
}

}  // namespace

Array take(const Array& x, const Array& indices, const TakeOptions& options) {
  const Array source = options.axis ? x : reshape(x, {-1});
  const int axis = checked_axis("take", options.axis.value_or(0), source.ndim());
  Layout layout = Handle::layout(source);
  layout.shape.erase(axis);
  layout.strides.erase(axis);
  for (int place = 0; place < indices.ndim(); ++place) {
    layout.shape.insert(axis + place, indices.shape()[place]);
    layout.strides.insert(axis + place, 0);
  }
  const Array picks =
      with_trailing_axes(kernel_indices("take", x, indices), source.ndim() - 1 - axis);
  return gather("take", source, axis, std::move(layout), picks);
}

Array take_along_axis(const Array& x, const Array& indices, const TakeAlongOptions& options) {
  constexpr const char* function = "take_along_axis";
  const int axis = checked_axis(function, options.axis, x.ndim());
  if (indices.ndim() != x.ndim()) {
    fail<ValueError>("{}: expected indices with {} axes, got shape {}", function, x.ndim(),
                     to_string(indices.shape()));
  }
  Layout first = Handle::layout(x);
  first.shape[axis] = 1;
  first.strides[axis] = 0;
  const Shape shape = broadcast_pair(function, first.shape, indices.shape());
  return gather(function, x, axis, *broadcast(first, shape), kernel_indices(function, x, indices));
}

Array scatter(const Array& x, const Array& indices, const ArrayLike& updates,
              const ScatterOptions& options) {
  const int axis = checked_axis("scatter", options.axis, x.ndim());
  const Array values = storable_in("scatter", x, updates);
  const ScatterSpace space = scatter_space(x, indices, values, axis);
  if (!options.reduce) return space.combine(x, values, {});
  if (options.reduce == ScatterReduce::mean)
    return scatter_mean(space, x, values, options.include_self);

  constexpr Reduction reductions[] = {Reduction::sum, Reduction::prod, Reduction::min,
                                      Reduction::max};
  const Reduction reduction = reductions[static_cast<int>(*options.reduce)];
  if (options.include_self) return space.reduce(x, values, reduction);
  const Array fresh =
      space.reduce(full_like(x, identity_of(reduction, x.dtype())), values, reduction);
  return where(space.count_updates(x) > 0, fresh, x);
}

}  // namespace strida
