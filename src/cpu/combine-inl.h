// How reductions and scans combine vectors. Included once for each Highway target.

#if defined(STRIDA_CPU_COMBINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STRIDA_CPU_COMBINE_INL_H
#undef STRIDA_CPU_COMBINE_INL_H
#else
#define STRIDA_CPU_COMBINE_INL_H
#endif

#include <hwy/highway.h>

#include <limits>

#include "graph/ops.hpp"

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `op` is add, multiply, minimum or maximum; the last two propagate NaN.
template <Op op, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (op == Op::add) {
    return hn::Add(a, b);
  } else if constexpr (op == Op::multiply) {
    return hn::Mul(a, b);
  } else {
    const V extreme = op == Op::minimum ? hn::Min(a, b) : hn::Max(a, b);
    if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
      return hn::IfThenElse(hn::IsEitherNaN(a, b), hn::NaN(hn::DFromV<V>{}), extreme);
    }
    return extreme;
  }
}

template <Op op, class D>
HWY_INLINE hn::TFromD<D> fold_lanes(D /*d*/, hn::Vec<D> vector) {
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return hn::GetLane(vector);
  } else {
    const hn::Half<D> half;
    return fold_lanes<op>(half,
                          combine<op>(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
}

template <Op op, class T>
constexpr T identity() {
  using Limits = std::numeric_limits<T>;
  if (op == Op::add) return 0;
  if (op == Op::multiply) return 1;
  if (op == Op::minimum) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
}

/// Calls `visitor(T{})` with the type in which a 32- or 64-bit dtype is added and multiplied.
template <class Visitor>
auto visit_summable(DType dtype, const Visitor& visitor) {
  if (dtype == float32) return visitor(float{});
  if (dtype == float64) return visitor(double{});
  return itemsize(dtype) == sizeof(uint32_t) ? visitor(uint32_t{}) : visitor(uint64_t{});
}

}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
