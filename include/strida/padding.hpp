#pragma once

#include <concepts>
#include <vector>

#include "strida/array.hpp"

// New arrays put together from parts of one. `pad` and `roll` fuse with the work around them.

namespace strida {

/// A value for each end of each axis: `1` for all, `{{1, 2}}` for the two ends of every axis, or
/// `{{1, 2}, {3, 4}}` axis by axis.
template <class T>
struct AtEnds {
  struct Pair {
    T before, after;
  };
  template <std::convertible_to<T> Value>
  AtEnds(Value everywhere) : pairs{{T(everywhere), T(everywhere)}} {}
  AtEnds(std::initializer_list<Pair> listed) : pairs(listed) {}
  AtEnds(std::vector<Pair> listed) : pairs(std::move(listed)) {}

  std::vector<Pair> pairs;
};

/// How `1 2 3` goes on.
enum class PadMode : uint8_t {
  constant,   ///< 0 0 0 0
  edge,       ///< 3 3 3 3
  reflect,    ///< 2 1 2 3
  symmetric,  ///< 3 2 1 1
  wrap,       ///< 1 2 3 1
};

struct PadOptions {
  PadMode mode = PadMode::constant;
  AtEnds<Scalar> constant_values = 0;  ///< In a corner, the later axis wins.
};
/// `x` with margins, which may be wider than it is.
Array pad(const Array& x, const AtEnds<int64_t>& widths, const PadOptions& options = {});

struct RollOptions {
  Axes axis = {};  ///< Left out: the elements move along in C order.
};
/// The elements moved `shift` places on; those that leave at one end come back at the other.
/// Shifts and axes broadcast together, and the shifts of an axis that is named twice add up.
Array roll(const Array& x, const Dims& shift, const RollOptions& options = {});
inline Array roll(const Array& x, std::integral auto shift, const RollOptions& options = {}) {
  return roll(x, Dims{static_cast<int64_t>(shift)}, options);
}

/// `x` repeated as a whole along each axis. The counts and the axes line up at their ends.
Array tile(const Array& x, const Dims& repetitions);

}  // namespace strida
