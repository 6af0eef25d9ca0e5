#include "array/selection.hpp"
#include "array/sharing.hpp"
#include "strida/complex.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/indexing.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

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

  NodeRef make_kernel(const Array& x, std::optional<Reduction> reduction) const {
    require_kernel_size("scatter", x.device(), std::max(x.size(), shape.product()),
                        sizeof(int64_t));
    NodeRef node = make_node(Node::Kind::kernel, x.dtype(), x.device(), x.shape());
    node->index_rule = rule;
    node->kernel = std::make_unique<Primitive>(
        text("scatter ({}) of {} into {} along axis {}",
             reduction ? to_string(*reduction) : "overwrite", to_string(shape),
             to_string(x.shape()), rule.axis),
        [reduction](const Primitive::Call& call) {
          ScatterCall job{reduction, call.inputs[0], call.inputs[1], call.inputs[2], call.fault};
          job.target.buffer = call.outputs[0].get();
          if (is_narrow_float(job.target.dtype)) {
            job.target.dtype = job.updates.dtype = unsigned_of_width(itemsize(job.target.dtype));
          }
          call.backend.scatter(job);
        },
        true);
    return node;
  }

  Array combine(const Array& x, const Array& updates, std::optional<Reduction> reduction) const {
    if (shape.product() == 0) return copy(x);
    NodeRef node = make_kernel(x, reduction);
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

Array scatter_real(const ScatterSpace& space, const Array& x, const Array& updates,
                   const ScatterOptions& options) {
  if (!options.reduce) return space.combine(x, updates, {});
  if (is_narrow_float(x.dtype())) {
    return astype(scatter_real(space, astype(x, float32), astype(updates, float32), options),
                  x.dtype());
  }
  if (options.reduce == ScatterReduce::mean) {
    return scatter_mean(space, x, updates, options.include_self);
  }
  constexpr Reduction reductions[] = {Reduction::sum, Reduction::prod, Reduction::min,
                                      Reduction::max};
  const Reduction reduction = reductions[static_cast<int>(*options.reduce)];
  if (options.include_self) return space.reduce(x, updates, reduction);
  const Array fresh =
      space.reduce(full_like(x, identity_of(reduction, x.dtype())), updates, reduction);
  return where(space.count_updates(x) > 0, fresh, x);
}

/// Magnitudes multiply and angles add.
Array scatter_complex_product(const ScatterSpace& space, const Array& x, const Array& updates,
                              bool include_self) {
  const Array start = zeros(x.shape(), {part_dtype(x.dtype()), x.device()});
  const Array radius = space.reduce(start + 1, abs(updates), Reduction::prod);
  const Array turn = space.reduce(start, atan2(imag(updates), real(updates)), Reduction::sum);
  const Array product = complex(radius * cos(turn), radius * sin(turn));
  return where(space.count_updates(x) > 0, include_self ? x * product : product, x);
}

Array scatter_complex(const ScatterSpace& space, const Array& x, const Array& updates,
                      const ScatterOptions& options) {
  if (options.reduce == ScatterReduce::min || options.reduce == ScatterReduce::max) {
    fail<TypeError>("scatter: expected real numbers for a min or max, got {}",
                    to_string(x.dtype()));
  }
  if (options.reduce == ScatterReduce::prod) {
    return scatter_complex_product(space, x, updates, options.include_self);
  }
  ScatterSpace pairs{space.rule, space.shape, with_trailing_axes(space.indices, 1)};
  pairs.shape.push_back(2);
  return from_parts(dense(scatter_real(pairs, as_parts(x), as_parts(updates), options)), x.dtype());
}

}  // namespace

void scatter_in_place(const Array& target, const Array& indices, const Array& updates) {
  require_writable(target);
  const ScatterSpace space = scatter_space(target, indices, updates, 1);
  const Array places = settled(space.bindable(space.indices));
  const Array values = settled(space.bindable(updates));
  const Loan loan(target);
  const NodeRef node = space.make_kernel(target, {});
  node->overwrites = true;
  Input inputs[] = {target, places, values};
  record(node, inputs);
}

Array scatter(const Array& x, const Array& indices, const ArrayLike& updates,
              const ScatterOptions& options) {
  const int axis = checked_axis("scatter", options.axis, x.ndim());
  const Array values = storable_in("scatter", x, updates);
  const ScatterSpace space = scatter_space(x, indices, values, axis);
  return (is_complex(x.dtype()) ? scatter_complex : scatter_real)(space, x, values, options);
}

}  // namespace strida
