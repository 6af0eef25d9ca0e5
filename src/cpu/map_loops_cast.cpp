// The map loops that mix dtypes: casts and `where`.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/map_loops_cast.cpp"
#include <hwy/foreach_target.h>

#include "cpu/map_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {

template <class To>
struct Cast {
  template <math::Numbers V>
  static auto of(V x) {
    return lanes::cast<To>(x);
  }
};

template <DType dtype>
struct ToNarrowFloat {
  static auto of(math::Floats auto x) { return lanes::to_narrow_float<dtype>(x); }
};

template <DType dtype, class To>
struct FromNarrowFloat {
  static auto of(math::Integers auto bits) { return lanes::from_narrow_float<dtype, To>(bits); }
};

struct Where {
  template <math::Numbers Bools, math::Numbers V>
  static V of(Bools condition, V if_true, V if_false) {
    return lanes::select(lanes::convert<math::Number<V>>(condition) == 0, if_false, if_true);
  }
};

/// Casts that move the same bits share a loop.
template <class From, class To>
MapLoop loop_between() {
  using FromBits = math::UnsignedOfWidth<sizeof(From)>;
  using ToBits = math::UnsignedOfWidth<sizeof(To)>;
  constexpr bool integers = std::integral<From> && std::integral<To>;
  using In =
      std::conditional_t<integers && sizeof(To) <= sizeof(From), FromBits, lanes::LaneNumber<From>>;
  using Out = std::conditional_t<integers && !std::same_as<To, bool>, ToBits, To>;
  constexpr bool unrolled = std::integral<From> || std::floating_point<To>;
  return Loop<Cast<Out>, unrolled, Out, In>::run;
}

/// Between a narrow float and `Wide`, either way.
template <class Wide>
MapLoop narrow_float_loop(DType from, DType to) {
  return visit_narrow_float(is_narrow_float(from) ? from : to, [from]<DType narrow>() -> MapLoop {
    using Narrow = math::NarrowBits<narrow>;
    constexpr bool unrolled = sizeof(Wide) == 2 * sizeof(Narrow);  // These take a few steps.
    if (from == narrow) return Loop<FromNarrowFloat<narrow, Wide>, unrolled, Wide, Narrow>::run;
    return Loop<ToNarrowFloat<narrow>, unrolled, Narrow, Wide>::run;
  });
}

}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace strida::cpu::HWY_NAMESPACE {

MapLoop cast_loop(DType from, DType to) {
  if (is_narrow_float(from) || is_narrow_float(to)) {
    if (from == float32 || to == float32) return narrow_float_loop<float>(from, to);
    if (from == float64 || to == float64) return narrow_float_loop<double>(from, to);
    if (from != to) fail<TypeError>("no loop casts {} to {}", to_string(from), to_string(to));
    from = to = unsigned_of_width(itemsize(to));
  }
  return visit_dtype(from, [to]<class From>(From) {
    return visit_dtype(to, []<class To>(To) { return loop_between<From, To>(); });
  });
}

MapLoop where_loop(DType dtype) {
  return visit_width(itemsize(dtype), []<class T>(T) -> MapLoop {
    return Loop<Where, true, T, uint8_t, T, T>::run;
  });
}

}  // namespace strida::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(cast_loop);
HWY_EXPORT(where_loop);

MapLoop find_cast_loop(DType from, DType to) { return HWY_DYNAMIC_DISPATCH(cast_loop)(from, to); }

MapLoop find_where_loop(DType dtype) { return HWY_DYNAMIC_DISPATCH(where_loop)(dtype); }

}  // namespace strida::cpu
#endif
