#pragma once

#include "gpu/launch.hpp"

namespace strida::gpu {

/// Divides a u32 below 2^31 by a launch argument, with a multiplication and a shift.
class Divisor {
 public:
  Divisor(Launch& launch, int64_t divisor);

  Value value() const { return divisor_; }
  Value quotient(Value dividend) const {
    return (multiply_high(dividend, multiplier_) + dividend) >> shift_;
  }

 private:
  Value divisor_, multiplier_, shift_;
};

/// Checks a user's index against an extent, as `FaultSlot` describes.
class IndexCheck {
 public:
  /// `faults` is the slot's buffer, bound as uint32.
  IndexCheck(Launch& launch, Memory faults, const FaultSlot& slot, int64_t extent);

  struct Checked {
    Value in_range;
    Value index;  ///< From the start, or 0 if out of range. A u32, unless the extent needs a u64.
  };
  /// Takes an i32 or i64, and reports it if it is out of range.
  Checked operator()(Value index) const;

 private:
  Memory faults_;
  Value first_word_, extent_;
};

}  // namespace strida::gpu
