#include "gpu/kernels/indices.hpp"

#include <bit>

namespace strida::gpu {

// Granlund and Montgomery's round-up method. The sum in `quotient` fits since dividends do.
Divisor::Divisor(Launch& launch, int64_t divisor) : divisor_(launch.u32(divisor)) {
  const int shift = std::bit_width(static_cast<uint64_t>(divisor - 1));
  multiplier_ = launch.u32((((int64_t{1} << shift) - divisor) << 32) / divisor + 1);
  shift_ = launch.u32(shift);
}

IndexCheck::IndexCheck(Launch& launch, Memory faults, const FaultSlot& slot, int64_t extent)
    : faults_(faults),
      first_word_(launch.u32(slot.first_word)),
      extent_(launch.scalar(extent <= INT32_MAX ? uint32 : uint64, extent)) {}

IndexCheck::Checked IndexCheck::operator()(Value index) const {
  const Type wide = is_wide(index.type()) || is_wide(extent_.type()) ? Type::u64 : Type::u32;
  const Value extent = convert(extent_, wide);
  const Value from_start = convert(index, wide) + select(index < 0, extent, 0);
  const Value in_range = from_start < extent;
  if_(!in_range, [&] {
    if_(faults_.atomic(Atomic::exchange, first_word_, 1) == 0, [&] {
      const Value reported = convert(index, Type::i64);
      faults_.store(first_word_ + 2, low_word(reported));
      faults_.store(first_word_ + 3, high_word(reported));
    });
  });
  return {in_range, select(in_range, convert(from_start, extent_.type()), 0)};
}

}  // namespace strida::gpu
