#pragma once

#include <optional>

#include "gpu/kernels/order/keys.hpp"

namespace strida::gpu {

/// Numbers values in ascending order, so that they can be counted without sorting. Either every
/// offset in a narrow range has a bin, or just the values that occur, found through a hash table.
struct ValueBins {
  DType dtype;
  KeyRange range;
  int64_t count;
  BufferRef values = nullptr;  ///< Of each bin, when hashed.
  BufferRef table = nullptr;   ///< Pairs of a key and its bin, when hashed.

  bool is_hashed() const { return table != nullptr; }
};

/// Bins for all the values in `input`, unless counting each row into them would be slower than
/// sorting it.
std::optional<ValueBins> find_value_bins(Runtime& runtime, const Rows& input,
                                         const KeyRange& range);

/// A range to give `find_value_bins`.
KeyRange range_to_count(Runtime& runtime, const Rows& input);

/// The bins inside a kernel.
class BinFinder {
 public:
  BinFinder(Launch& launch, const ValueBins& bins);

  /// `bits` must be of a value that occurs.
  Value bin_of(Value bits) const;
  Value bits_of(Value bin) const { return values_ ? values_->load(bin) : offsets_.bits_of(bin); }

 private:
  KeyOffsets offsets_;
  std::optional<Memory> values_, table_;
  Value slots_;
};

}  // namespace strida::gpu
