#include "gpu/kernels/order/sort.hpp"

#include "core/settings.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/network_sort.hpp"
#include "gpu/kernels/order/radix_sort.hpp"

namespace strida::gpu {
namespace {

/// Measuring costs a read and a wait, and saves the passes over digits that do not vary.
KeyRange range_to_sort(Runtime& runtime, const SortCall& call) {
  constexpr int64_t size_worth_a_wait = 1 << 16;
  const DType dtype = call.input.dtype;
  const bool often_narrow = itemsize(dtype) >= 4 && dtype != float32;
  return choose(Strategy::dense, often_narrow && call.input.size() >= size_worth_a_wait)
             ? measure_key_range(runtime, call.input, call.descending)
             : whole_key_range(dtype);
}

bool suits_network(const Abilities& device, const Rows& input) {
  constexpr int64_t few_rows = 256;  // the radix sort keeps a table of counts for each row
  return input.length <= network_sort_limit(device, input.dtype) &&
         (input.count > few_rows || choose(Strategy::direct, true));
}

}  // namespace

void sort_in_range(Runtime& runtime, const Rows& input, const KeyRange& range, Buffer& output) {
  if (suits_network(runtime.abilities(), input)) {
    return network_sort(runtime, {.input = input, .values = &output});
  }
  radix_sort(runtime, {.input = input, .range = range, .output = &output});
}

void sort(Runtime& runtime, const SortCall& call) {
  if (suits_network(runtime.abilities(), call.input)) return network_sort(runtime, call);
  radix_sort(runtime, {.input = call.input,
                       .range = range_to_sort(runtime, call),
                       .descending = call.descending,
                       .output = call.values,
                       .payload = {.output = call.indices, .dtype = uint64}});
}

}  // namespace strida::gpu
