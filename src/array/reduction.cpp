#include "strida/reduction.hpp"

#include <algorithm>

#include "array/arguments.hpp"
#include "array/complex_reduction.hpp"
#include "array/narrow.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

Array reduce(std::string_view function, Reduction reduction, const Array& x, const Axes& axis,
             bool keepdims) {
  Dims reduced = checked_axes(function, axis, x.ndim());
  std::ranges::sort(reduced);
  Layout rows = permuted(Handle::layout(x), order_ending_with(x.ndim(), reduced));
  const Shape shape = rows.shape.slice(0, x.ndim() - reduced.size());
  const int64_t length = permuted(x.shape(), reduced).product();
  const DType dtype = gives_position(reduction) ? int64 : x.dtype();

  const Array result = [&] {
    if (length == 0 || (length == 1 && gives_position(reduction))) {
      return full(shape, length == 0 ? identity_of(reduction, dtype) : 0, {dtype, x.device()});
    }
    if (length == 1) return astype(squeeze(x, reduced), dtype);
    if (is_complex(dtype)) {
      if (reduction == Reduction::sum) return complex_sum(x, reduced);
      Shape flat = shape;
      flat.push_back(length);
      return complex_product(reshape(Handle::view(x, rows), flat));
    }
    NodeRef node = make_node(Node::Kind::reduce, dtype, x.device(), shape);
    node->reduction = reduction;
    Input input[] = {{x, std::move(rows)}};
    return record_array(std::move(node), input);
  }();
  return keepdims ? expand_dims(result, reduced) : result;
}

Array extreme(Reduction reduction, const Array& x, const ReduceOptions& options) {
  const std::string_view function = to_string(reduction);
  require_real(function, x);
  if (permuted(x.shape(), checked_axes(function, options.axis, x.ndim())).product() == 0) {
    fail<ValueError>("{}: expected elements along the reduced axes, got shape {}", function,
                     to_string(x.shape()));
  }
  return narrowed(reduce(function, reduction, widened(x), options.axis, options.keepdims),
                  x.dtype());
}

/// Runs `accumulate` in the dtype that a sum or product of `x` should have. Narrow integers wrap
/// the same way in 32 bits, and narrow floats are rounded once, so back ends need nothing narrower.
template <class Accumulate>
Array in_accumulator(const Array& x, const std::optional<DType>& requested, Accumulate accumulate) {
  const DType natural = is_inexact(x.dtype())            ? x.dtype()
                        : is_unsigned_integer(x.dtype()) ? uint64
                                                         : int64;
  const DType dtype = requested.value_or(natural);
  const DType accumulator = itemsize(dtype) >= 4 ? dtype : is_floating(dtype) ? float32 : int32;
  const Array terms = astype(astype(x, dtype, {.copy = false}), accumulator, {.copy = false});
  return astype(accumulate(terms), dtype, {.copy = false});
}

Array total(Reduction reduction, const Array& x, const SumOptions& options) {
  const bool is_logical = options.dtype == bool_;
  if (is_logical)
    return (reduction == Reduction::sum ? any : all)(x, {options.axis, options.keepdims});
  return in_accumulator(x, options.dtype, [&](const Array& terms) {
    return reduce(to_string(reduction), reduction, terms, options.axis, options.keepdims);
  });
}

Array scan(const char* function, Reduction reduction, const Array& x, int axis) {
  if (x.shape()[axis] <= 1) return copy(x);
  if (is_complex(x.dtype())) {
    if (reduction == Reduction::prod)
      return moveaxis(complex_running_product(moveaxis(x, axis, -1)), -1, axis);
    return from_parts(scan(function, reduction, as_parts(dense(x)), axis), x.dtype());
  }
  require_kernel_size(function, x.device(), x.size(), itemsize(x.dtype()));
  const ScanCall sizes{reduction, x.dtype(), x.shape().slice(0, axis).product(), x.shape()[axis],
                       x.shape().slice(axis + 1, x.ndim()).product()};
  NodeRef node = make_node(Node::Kind::kernel, x.dtype(), x.device(), x.shape());
  node->kernel = std::make_unique<Primitive>(
      text("{} along axis {} of {}", function, axis, to_string(x.shape())),
      [sizes](const Primitive::Call& call) {
        ScanCall bound = sizes;
        bound.input = call.inputs[0].buffer;
        bound.output = call.outputs[0].get();
        call.backend.scan(bound);
      });
  const Array terms = dense(x);
  Input input[] = {terms};
  return record_array(std::move(node), input);
}

Array cumulative(const char* function, Reduction reduction, const Array& x,
                 const CumulativeOptions& options) {
  if (!options.axis && x.ndim() > 1) {
    fail<ValueError>("{}: expected an axis for an array of shape {}", function,
                     to_string(x.shape()));
  }
  const Array sequence = x.ndim() == 0 ? expand_dims(x) : x;
  const int axis = checked_axis(function, options.axis.value_or(0), sequence.ndim());
  Array running = in_accumulator(sequence, options.dtype, [&](const Array& terms) {
    return scan(function, reduction, terms, axis);
  });
  if (!options.include_initial) return running;
  Shape first = running.shape();
  first[axis] = 1;
  return concat(
      {full(first, identity_of(reduction, running.dtype()), {running.dtype(), x.device()}),
       running},
      {axis});
}

}  // namespace

Array sum(const Array& x, const SumOptions& options) { return total(Reduction::sum, x, options); }
Array prod(const Array& x, const SumOptions& options) { return total(Reduction::prod, x, options); }
Array min(const Array& x, const ReduceOptions& options) {
  return extreme(Reduction::min, x, options);
}
Array max(const Array& x, const ReduceOptions& options) {
  return extreme(Reduction::max, x, options);
}
Array argmin(const Array& x, const ReduceOptions& options) {
  return extreme(Reduction::argmin, x, options);
}
Array argmax(const Array& x, const ReduceOptions& options) {
  return extreme(Reduction::argmax, x, options);
}

Array any(const Array& x, const ReduceOptions& options) {
  return reduce("any", Reduction::max, astype(x, bool_, {.copy = false}), options.axis,
                options.keepdims);
}

Array all(const Array& x, const ReduceOptions& options) {
  return reduce("all", Reduction::min, astype(x, bool_, {.copy = false}), options.axis,
                options.keepdims);
}

Array cumulative_sum(const Array& x, const CumulativeOptions& options) {
  return cumulative("cumulative_sum", Reduction::sum, x, options);
}

Array cumulative_prod(const Array& x, const CumulativeOptions& options) {
  return cumulative("cumulative_prod", Reduction::prod, x, options);
}

}  // namespace strida
