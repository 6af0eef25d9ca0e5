#pragma once

#include <optional>

#include "strida/array.hpp"

namespace strida {

struct ReduceOptions {
  Axes axis = {};
  bool keepdims = false;
};

struct SumOptions {
  Axes axis = {};
  std::optional<DType> dtype = {};  ///< Left out: the input's, with integers widened to 64 bits.
  bool keepdims = false;
};

Array sum(const Array& x, const SumOptions& options = {});
Array prod(const Array& x, const SumOptions& options = {});
/// NaN propagates. An empty axis is an error.
Array min(const Array& x, const ReduceOptions& options = {});
Array max(const Array& x, const ReduceOptions& options = {});
Array any(const Array& x, const ReduceOptions& options = {});
Array all(const Array& x, const ReduceOptions& options = {});
/// The first extreme or NaN, counted in C order over the reduced axes.
Array argmin(const Array& x, const ReduceOptions& options = {});
Array argmax(const Array& x, const ReduceOptions& options = {});

struct CumulativeOptions {
  std::optional<int> axis = {};  ///< May be left out for a 1-d array.
  std::optional<DType> dtype = {};
  bool include_initial = false;
};
Array cumulative_sum(const Array& x, const CumulativeOptions& options = {});
Array cumulative_prod(const Array& x, const CumulativeOptions& options = {});

}  // namespace strida
