// The vocabulary of "math/formulas-inl.h" on Highway vectors. Included once for each target.

#include <hwy/highway.h>

#include "math/constants.hpp"

#undef STRIDA_LANES
#define STRIDA_LANES HWY_NAMESPACE

HWY_BEFORE_NAMESPACE();
namespace strida::math::STRIDA_LANES {

namespace hn = hwy::HWY_NAMESPACE;

constexpr bool has_ieee_floats() { return true; }
constexpr bool has_fused_multiply_add() { return HWY_NATIVE_FMA; }
constexpr bool has_float16_conversion() { return HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3; }

template <size_t bytes, size_t count>
struct LaneMask {
  using Tag = hn::CappedTag<SignedOfWidth<bytes>, count>;
  hn::Mask<Tag> raw;

  LaneMask operator&(LaneMask other) const { return {hn::And(raw, other.raw)}; }
  LaneMask operator|(LaneMask other) const { return {hn::Or(raw, other.raw)}; }
  LaneMask operator^(LaneMask other) const { return {hn::Xor(raw, other.raw)}; }
  LaneMask operator!() const { return {hn::Not(raw)}; }
  bool any() const { return !hn::AllFalse(Tag(), raw); }
};

template <class T, size_t count>
struct Lanes {
  using Number = T;
  using Mask = LaneMask<sizeof(T), count>;
  template <class Other>
  using With = Lanes<Other, count>;
  using Tag = hn::CappedTag<T, count>;

  hn::Vec<Tag> raw;

  Lanes(hn::Vec<Tag> vector) : raw(vector) {}
  Lanes(Arithmetic auto number) : raw(hn::Set(Tag(), static_cast<T>(number))) {}

  static Mask mask(hn::Mask<Tag> holds) { return {hn::RebindMask(typename Mask::Tag(), holds)}; }

  Lanes operator+(Lanes other) const { return hn::Add(raw, other.raw); }
  Lanes operator-(Lanes other) const { return hn::Sub(raw, other.raw); }
  Lanes operator*(Lanes other) const { return hn::Mul(raw, other.raw); }
  Lanes operator&(Lanes other) const { return hn::And(raw, other.raw); }
  Lanes operator|(Lanes other) const { return hn::Or(raw, other.raw); }
  Lanes operator^(Lanes other) const { return hn::Xor(raw, other.raw); }
  Lanes operator<<(Lanes bits) const { return hn::Shl(raw, bits.raw); }
  Lanes operator>>(Lanes bits) const { return hn::Shr(raw, bits.raw); }
  Lanes operator<<(int bits) const { return hn::ShiftLeftSame(raw, bits); }
  Lanes operator>>(int bits) const { return hn::ShiftRightSame(raw, bits); }
  Lanes operator~() const { return hn::Not(raw); }
  Lanes operator/(Lanes other) const {
    if constexpr (std::integral<T> && sizeof(T) == sizeof(double)) {
      return divide_wide_integers(*this, other);
    } else {
      return hn::Div(raw, other.raw);
    }
  }
  Lanes operator-() const {
    if constexpr (std::is_signed_v<T>) {
      return hn::Neg(raw);
    } else {
      return Lanes(0) - *this;
    }
  }

  Mask operator==(Lanes other) const { return mask(hn::Eq(raw, other.raw)); }
  Mask operator!=(Lanes other) const { return mask(hn::Ne(raw, other.raw)); }
  Mask operator<(Lanes other) const { return mask(hn::Lt(raw, other.raw)); }
  Mask operator<=(Lanes other) const { return mask(hn::Le(raw, other.raw)); }
  Mask operator>(Lanes other) const { return other < *this; }
  Mask operator>=(Lanes other) const { return other <= *this; }
};

template <class A, class B, Numbers V = std::conditional_t<Numbers<A>, A, B>>
V select(MaskOf<V> mask, A if_true, B if_false) {
  return hn::IfThenElse(hn::RebindMask(typename V::Tag(), mask.raw), V(if_true).raw,
                        V(if_false).raw);
}

/// SSE2 has no rounding instructions, and what stands in for them can lose the sign of a zero.
template <Floats V>
V keep_sign(V rounded, V x) {
  return HWY_TARGET == HWY_SSE2 ? V(hn::CopySign(rounded.raw, x.raw)) : rounded;
}

// clang-format off
template <Numbers V> V min(V a, Like<V> b) { return hn::Min(a.raw, b.raw); }
template <Numbers V> V max(V a, Like<V> b) { return hn::Max(a.raw, b.raw); }
template <Floats V> V floor(V x) { return keep_sign(V(hn::Floor(x.raw)), x); }
template <Floats V> V ceil(V x) { return keep_sign(V(hn::Ceil(x.raw)), x); }
template <Floats V> V trunc(V x) { return keep_sign(V(hn::Trunc(x.raw)), x); }
template <Floats V> V round(V x) { return keep_sign(V(hn::Round(x.raw)), x); }
template <Floats V> V sqrt(V x) { return hn::Sqrt(x.raw); }
template <Floats V> V divide(V a, V b) { return a / b; }
template <Floats V> V fma(V a, Like<V> b, Like<V> c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
template <Floats V> V opaque(V x) { return x; }
// clang-format on

template <Numbers V>
V abs(V x) {
  if constexpr (Limits<V>::is_signed) {
    return hn::Abs(x.raw);
  } else {
    return x;
  }
}

template <Floats V>
MaskOf<V> is_unordered(V a, V b) {
  return V::mask(hn::IsEitherNaN(a.raw, b.raw));
}

template <Numbers To, Numbers V>
To reinterpret(V x) {
  return hn::BitCast(typename To::Tag(), x.raw);
}

template <std::integral To, Integers V>
LanesOf<To, V> resize_integers(V x) {
  using Result = LanesOf<To, V>;
  if constexpr (sizeof(To) == sizeof(Number<V>)) {
    return reinterpret<Result>(x);
  } else if constexpr (sizeof(To) < sizeof(Number<V>)) {
    using Narrow = Unsigned<Result>;
    return reinterpret<Result>(
        Narrow(hn::TruncateTo(typename Narrow::Tag(), reinterpret<Unsigned<V>>(x).raw)));
  } else {
    using Wide = std::conditional_t<Limits<V>::is_signed, Signed<Result>, Unsigned<Result>>;
    return reinterpret<Result>(Wide(hn::PromoteTo(typename Wide::Tag(), x.raw)));
  }
}

template <Arithmetic To, Numbers V>
LanesOf<To, V> convert(V x) {
  using From = Number<V>;
  constexpr typename LanesOf<To, V>::Tag tag;
  if constexpr (std::same_as<To, From>) {
    return x;
  } else if constexpr (std::integral<To> && std::integral<From>) {
    return resize_integers<To>(x);
  } else if constexpr (sizeof(To) < sizeof(int32_t) || sizeof(From) < sizeof(int32_t)) {
    return convert<To>(convert<int32_t>(x));
  } else if constexpr (std::integral<To> && sizeof(To) > sizeof(From)) {
    return hn::PromoteInRangeTo(tag, x.raw);
  } else if constexpr (sizeof(To) > sizeof(From)) {
    return hn::PromoteTo(tag, x.raw);
  } else if constexpr (std::integral<To> && sizeof(To) < sizeof(From)) {
    return hn::DemoteInRangeTo(tag, x.raw);
  } else if constexpr (sizeof(To) < sizeof(From)) {
    return hn::DemoteTo(tag, x.raw);
  } else if constexpr (std::integral<To>) {
    return hn::ConvertInRangeTo(tag, x.raw);
  } else {
    return hn::ConvertTo(tag, x.raw);
  }
}

template <size_t count>
Lanes<uint16_t, count> convert_to_float16(Lanes<float, count> x) {
  const auto halves = hn::DemoteTo(hn::CappedTag<hwy::float16_t, count>(), x.raw);
  return hn::BitCast(hn::CappedTag<uint16_t, count>(), halves);
}

template <size_t count>
Lanes<float, count> convert_from_float16(Lanes<uint16_t, count> bits) {
  const auto halves = hn::BitCast(hn::CappedTag<hwy::float16_t, count>(), bits.raw);
  return hn::PromoteTo(hn::CappedTag<float, count>(), halves);
}

// A word lies in the low half of a 64-bit lane, where the multiplier reads it. The rest is junk.
// clang-format off
template <Integers V> V low_word(V x) { return x; }
template <Integers V> V high_word(V x) { return x >> 32; }
template <Integers V> V join_words(V low, V high) { return (low & UINT32_MAX) | (high << 32); }
// clang-format on

template <Integers V>
std::array<V, 2> multiply_words(V a, V b) {
  constexpr hn::Repartition<uint32_t, typename V::Tag> words;
  const V product = hn::MulEven(hn::BitCast(words, a.raw), hn::BitCast(words, b.raw));
  return {product, high_word(product)};
}

/// Doubles divide most 64-bit integers exactly. For the rest, the scalar unit beats any emulation.
template <class T, size_t count>
Lanes<T, count> divide_wide_integers(Lanes<T, count> a, Lanes<T, count> b) {
  if (!((abs(a) >> fraction_bits<Lanes<double, count>>) != 0).any()) {
    return convert<T>(convert<double>(a) / convert<double>(b));
  }
  constexpr hn::CappedTag<T, count> tag;
  std::array<T, count> quotients;
  std::array<T, count> divisors;
  hn::StoreU(a.raw, tag, quotients.data());
  hn::StoreU(b.raw, tag, divisors.data());
  for (size_t i = 0; i < count; ++i) quotients[i] /= divisors[i];
  return hn::LoadU(tag, quotients.data());
}

/// Runs `step` on every lane, then gives the lanes outside `mask` their old state back.
template <class Mask, class Step, Numbers... V>
void run_masked(Mask mask, const Step& step, V&... state) {
  const auto run_from = [&](V... before) {
    step();
    ((state = select(mask, state, before)), ...);
  };
  run_from(state...);
}

template <class Mask, class Step, Numbers... V>
void rarely(Mask mask, const Step& step, V&... state) {
  if (HWY_UNLIKELY(mask.any())) run_masked(mask, step, state...);
}

template <class Condition, class Step, Numbers... V>
void repeat_while(const Condition& condition, const Step& step, V&... state) {
  for (auto mask = condition(); mask.any(); mask = condition()) run_masked(mask, step, state...);
}

}  // namespace strida::math::STRIDA_LANES
HWY_AFTER_NAMESPACE();
