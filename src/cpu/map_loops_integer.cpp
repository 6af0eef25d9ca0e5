// The map loops on integers and bool.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/map_loops_integer.cpp"
#include <hwy/foreach_target.h>

#include "cpu/map_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {

/// Takes neighboring elements together, since they usually share their work. They have one key.
HWY_FLATTEN void random_bits_loop(void* out, const void* places, const void* keys,
                                  const void* /*unused*/, size_t count) {
  constexpr size_t lane_count = HWY_LANES(int64_t);
  using V = lanes::Lanes<int64_t, lane_count>;
  const V key = *static_cast<const int64_t*>(keys);
  size_t done = 0;
  for (; done + 2 * lane_count <= count; done += 2 * lane_count) {
    const V front = load<int64_t, lane_count>(places, done);
    const V back = load<int64_t, lane_count>(places, done + lane_count);
    const auto [even, odd] =
        lanes::random_bits_of_pair<V>(hn::InterleaveEven(V::Tag(), front.raw, back.raw),
                                      hn::InterleaveOdd(V::Tag(), front.raw, back.raw), key);
    store(V(hn::InterleaveEven(V::Tag(), even.raw, odd.raw)), out, done);
    store(V(hn::InterleaveOdd(V::Tag(), even.raw, odd.raw)), out, done + lane_count);
  }
  FormulaLoops::visit<Op::random_bits, int64_t>()(static_cast<int64_t*>(out) + done,
                                                  static_cast<const int64_t*>(places) + done, keys,
                                                  nullptr, count - done);
}

}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace strida::cpu::HWY_NAMESPACE {

MapLoop integer_loop(Op op, DType dtype) {
  if (op == Op::random_bits) return random_bits_loop;
  return visit_dtype(dtype, [op]<class T>(T) -> MapLoop {
    if constexpr (std::integral<T>) return lanes::visit_formula<FormulaLoops, T>(op);
    return nullptr;
  });
}

}  // namespace strida::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(integer_loop);

MapLoop find_integer_loop(Op op, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(integer_loop)(op, dtype);
}

}  // namespace strida::cpu
#endif
