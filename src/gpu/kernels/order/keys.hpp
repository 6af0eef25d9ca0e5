#pragma once

#include <bit>

#include "gpu/launch.hpp"

// Elements are moved as raw bits, and compared as keys: unsigned integers in strida's order.

namespace strida::gpu {

/// The dtype as which an element's bits are bound.
constexpr DType bits_dtype(DType dtype) { return unsigned_of_width(itemsize(dtype)); }
constexpr DType key_dtype(DType dtype) { return itemsize(dtype) == 8 ? uint64 : uint32; }

// On the bits of a float. No float has the key 0.
Value is_nan_bits(DType dtype, Value bits);
Value float_key(DType dtype, Value bits);

/// Turns bits into keys and back. Integers of one width share their kernels.
class Keys {
 public:
  Keys(Launch& launch, DType dtype, bool descending = false);

  /// Equal elements have one key: both zeros, and every NaN.
  Value of(Value bits) const;
  /// Zero and NaN come out positive.
  Value bits_of(Value key) const;
  Value is_nan(Value bits) const;
  /// No key is above it.
  Value highest() const;

 private:
  DType dtype_;
  Value flip_;
};

/// Bounds on some keys, all of which are `lowest` plus a multiple of `2^shift`.
struct KeyRange {
  uint64_t lowest = 0, highest = 0;
  int shift = 0;

  /// The offset of a key counts those multiples.
  uint64_t last_offset() const { return (highest - lowest) >> shift; }
  int offset_bits() const { return std::bit_width(last_offset()); }
};

/// Holds for any ascending or descending keys of this dtype.
KeyRange whole_key_range(DType dtype);

/// Reads every element, and waits for the answer.
KeyRange measure_key_range(Runtime& runtime, const Rows& input, bool descending = false);

/// Turns bits into offsets in a range, which must fit a u32 to be turned back.
class KeyOffsets {
 public:
  KeyOffsets(Launch& launch, DType dtype, const KeyRange& range, bool descending = false);

  /// The low word of the offset.
  Value of(Value bits) const { return convert((keys_.of(bits) - lowest_) >> shift_, Type::u32); }
  Value bits_of(Value offset) const {
    return keys_.bits_of(lowest_ + (convert(offset, lowest_.type()) << shift_));
  }
  const Keys& keys() const { return keys_; }

 private:
  Keys keys_;
  Value lowest_, shift_;
};

/// Spreads keys over [0, slots).
Value hash_slot(Value key, Value slots);

/// The slot that a probe tries next.
inline Value next_slot(Value slot, Value slots) { return select(slot + 1 == slots, 0, slot + 1); }

}  // namespace strida::gpu
