#pragma once

#include <optional>
#include <vector>

#include "strida/array.hpp"

// Positions and counts are int64. Where the data decides a result's size, the call computes that.

namespace strida {

/// The coordinates of the nonzero elements, in C order: one array for each axis.
std::vector<Array> nonzero(const Array& x);
/// The same as `nonzero`.
std::vector<Array> where(const Array& condition);
/// The same as one matrix, with a row for each element.
Array argwhere(const Array& x);
/// The positions of the nonzero elements in the flattened array.
Array flatnonzero(const Array& x);

enum class Side : uint8_t { left, right };

struct SearchOptions {
  Side side = Side::left;            ///< Of the elements that equal a needle.
  std::optional<Array> sorter = {};  ///< The indices that put the array in order, if it is not.
};
/// Where each needle would go in the ascending 1-d array `sorted`. NaN comes last.
Array searchsorted(const Array& sorted, const ArrayLike& needles,
                   const SearchOptions& options = {});

struct MembershipOptions {
  bool invert = false;
};
/// Whether each element equals any of the candidates. NaN equals nothing.
Array isin(const ArrayLike& elements, const ArrayLike& candidates,
           const MembershipOptions& options = {});

struct BincountOptions {
  std::optional<Array> weights = {};  ///< Summed in the default float, instead of counting.
  int64_t minlength = 0;
};
/// How often each of 0, 1, ... up to the largest occurs in a 1-d array of non-negative integers.
Array bincount(const Array& x, const BincountOptions& options = {});

}  // namespace strida
