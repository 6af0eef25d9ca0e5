#pragma once

#include <optional>

#include "strida/reduction.hpp"

namespace strida {

Array mean(const Array& x, const ReduceOptions& options = {});

struct VarianceOptions {
  Axes axis = {};
  double correction = 0;  ///< The divisor is the count less this.
  bool keepdims = false;
};
Array var(const Array& x, const VarianceOptions& options = {});

// `sd::std` is a function, which does not hide the namespace: a name before `::` skips functions.
Array std(const Array& x, const VarianceOptions& options = {});

struct SoftmaxOptions {
  Axes axis = -1;
};
/// `exp(x) / sum(exp(x))`, without overflow.
Array softmax(const Array& x, const SoftmaxOptions& options = {});

}  // namespace strida
