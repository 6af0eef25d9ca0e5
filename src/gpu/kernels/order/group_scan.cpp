#include "gpu/kernels/order/group_scan.hpp"

#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {

Value group_scan(DType dtype, Value value, const Combine& combine, Value reach) {
  const int lanes = abilities().subgroup_size;
  const int subgroups = group_size() / lanes;
  const Value lane = lane_index();
  const Value reach_in_subgroup = min(reach, lane);
  for (int distance = 1; distance < lanes; distance *= 2) {
    const Value earlier = shuffle(value, (lane - distance) & (lanes - 1));
    value = select(reach_in_subgroup >= distance, combine(earlier, value), value);
  }

  const Memory totals = group_array(dtype, subgroups);
  if_(lane == lanes - 1, [&] { totals.store(subgroup_index(), value); });
  barrier();
  const Variable result(value);
  repeat(subgroups - 1, [&](Value skipped) {
    if_(reach > lane + skipped * lanes,
        [&] { result = combine(totals.load(subgroup_index() - skipped - 1), result); });
  });
  return result;
}

}  // namespace strida::gpu
