#include "gpu/kernels/order/value_bins.hpp"

#include <algorithm>

#include "core/settings.hpp"
#include "gpu/kernels/order/key_set.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

constexpr int slots_per_value = 3;
constexpr int64_t cached_words = cache_bytes / itemsize(uint32);

/// Probes only ever look for keys that are there, so the free slots need no clearing.
BufferRef build_lookup_table(Runtime& runtime, DType dtype, const Distinct& distinct) {
  const int64_t slot_count = slots_per_value * distinct.count;
  const BufferRef claims = allocate_zeros(runtime, slot_count * itemsize(uint32));
  BufferRef result = runtime.allocate(slot_count * 2 * itemsize(key_dtype(dtype)));
  Launch launch(runtime, "build_bin_table");
  const Memory values = launch.input(*distinct.values, bits_dtype(dtype));
  const Memory is_taken = launch.output(*claims, uint32);
  const Memory table = launch.output(*result, key_dtype(dtype));
  const Keys keys(launch, dtype);
  const Value slots = launch.u32(slot_count);
  for_each(launch, distinct.count, [&](Value bin) {
    const Value key = keys.of(values.load(bin));
    const Variable slot(hash_slot(key, slots));
    while_([&] { return is_taken.atomic(Atomic::exchange, slot, 1) != 0; },
           [&] { slot = next_slot(slot, slots); });
    table.store_vector(slot * 2, {key, convert(bin, key.type())});
  });
  return result;
}

}  // namespace

KeyRange range_to_count(Runtime& runtime, const Rows& input) {
  return itemsize(input.dtype) == 1 ? whole_key_range(input.dtype)
                                    : measure_key_range(runtime, input);
}

std::optional<ValueBins> find_value_bins(Runtime& runtime, const Rows& input,
                                         const KeyRange& range) {
  constexpr int64_t cheap_bins = 4096;
  constexpr int64_t size_worth_hashing = 1 << 16;
  // A table that overflows has cost time in proportion to its size, and one with more keys than
  // this would hardly beat sorting.
  constexpr int64_t elements_per_slot = 16;
  constexpr int64_t most_slots = 1 << 20;
  // Each row needs a count for every bin.
  const int64_t most_bins = std::min(
      2 * cached_words, runtime.abilities().max_binding_bytes / itemsize(uint32) / input.count);
  const int64_t useful_bins = std::max(input.length, cheap_bins / input.count);

  if (range.last_offset() < static_cast<uint64_t>(most_bins)) {
    const auto count = static_cast<int64_t>(range.last_offset() + 1);
    if (choose(Strategy::dense, count <= useful_bins)) return ValueBins{input.dtype, range, count};
  }
  if (!choose(Strategy::hash, input.size() >= size_worth_hashing)) return std::nullopt;
  const int64_t slots = std::clamp(input.length / elements_per_slot, cheap_bins, most_slots);
  const std::optional<Distinct> distinct = find_distinct_by_hashing(runtime, input, range, slots);
  if (!distinct || distinct->count > most_bins) return std::nullopt;
  return ValueBins{input.dtype, range, distinct->count, distinct->values,
                   build_lookup_table(runtime, input.dtype, *distinct)};
}

BinFinder::BinFinder(Launch& launch, const ValueBins& bins)
    : offsets_(launch, bins.dtype, bins.range) {
  launch.specialise(bins.is_hashed() ? "hashed bins" : "dense bins");
  if (!bins.is_hashed()) return;
  values_ = launch.input(*bins.values, bits_dtype(bins.dtype));
  table_ = launch.input(*bins.table, key_dtype(bins.dtype));
  slots_ = launch.u32(slots_per_value * bins.count);
}

Value BinFinder::bin_of(Value bits) const {
  if (!table_) return offsets_.of(bits);
  const Value key = offsets_.keys().of(bits);
  const Variable slot(hash_slot(key, slots_));
  const Variable bin(Type::u32, 0);
  while_(
      [&] {
        const Values entry = table_->load_vector(slot * 2, 2);
        bin = convert(entry[1], Type::u32);
        return entry[0] != key;
      },
      [&] { slot = next_slot(slot, slots_); });
  return bin;
}

}  // namespace strida::gpu
