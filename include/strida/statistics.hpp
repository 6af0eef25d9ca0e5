#pragma once

#include <optional>

#include "strida/reduction.hpp"

namespace strida {

/// Without a `dtype`, integers give the default float.
Array mean(const Array& x, const SumOptions& options = {});

struct VarianceOptions {
  Axes axis = {};
  double correction = 0;  ///< The divisor is the count less this.
  bool keepdims = false;
};
/// The mean squared distance from the mean, which is real for complex numbers too.
Array var(const Array& x, const VarianceOptions& options = {});

// `sd::std` is a function, which does not hide the namespace: a name before `::` skips functions.
Array std(const Array& x, const VarianceOptions& options = {});

struct SoftmaxOptions {
  Axes axis = -1;
};
/// `exp(x) / sum(exp(x))`, without overflow.
Array softmax(const Array& x, const SoftmaxOptions& options = {});
/// `log(softmax(x))`, without underflow.
Array log_softmax(const Array& x, const SoftmaxOptions& options = {});
/// `log(sum(exp(x)))`, without overflow.
Array logsumexp(const Array& x, const ReduceOptions& options = {});

}  // namespace strida
