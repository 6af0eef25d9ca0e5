#pragma once

#include <array>

#include "gpu/builder/control.hpp"
#include "math/constants.hpp"

// The vocabulary of "math/formulas-inl.h" on the builder's values.

#define STRIDA_LANES on_gpu

namespace strida::math::on_gpu {

inline bool has_ieee_floats() { return gpu::abilities().ieee_floats; }
inline bool has_fused_multiply_add() { return has_ieee_floats(); }
inline bool has_float16_conversion() { return gpu::abilities().float16_casts; }

struct LaneMask {
  gpu::Value raw;

  LaneMask operator&(const LaneMask& other) const { return {raw & other.raw}; }
  LaneMask operator|(const LaneMask& other) const { return {raw | other.raw}; }
  LaneMask operator^(const LaneMask& other) const { return {raw ^ other.raw}; }
  LaneMask operator!() const { return {!raw}; }
};

template <class T>
struct Lane {
  using Number = T;
  using Mask = LaneMask;
  template <class Other>
  using With = Lane<Other>;
  static constexpr gpu::Type type = gpu::register_type(dtype_of<T>);

  gpu::Value raw;

  Lane(const gpu::Value& value) : raw(value) {}
  Lane(Arithmetic auto number) : raw(gpu::constant(type, static_cast<T>(number))) {}

  /// Brings a register back into the range of a narrow integer.
  static Lane wrap(const gpu::Value& value) {
    constexpr int spare_bits = 32 - width<Lane>;
    if constexpr (spare_bits <= 0) {
      return value;
    } else if constexpr (std::is_signed_v<T>) {
      return (value << spare_bits) >> spare_bits;
    } else {
      return value & Limits<Lane>::max();
    }
  }

  Lane operator+(const Lane& other) const { return wrap(raw + other.raw); }
  Lane operator-(const Lane& other) const { return wrap(raw - other.raw); }
  Lane operator*(const Lane& other) const { return wrap(raw * other.raw); }
  Lane operator/(const Lane& other) const { return raw / other.raw; }
  Lane operator&(const Lane& other) const { return raw & other.raw; }
  Lane operator|(const Lane& other) const { return raw | other.raw; }
  Lane operator^(const Lane& other) const { return raw ^ other.raw; }
  Lane operator<<(const Lane& bits) const { return wrap(raw << bits.raw); }
  Lane operator>>(const Lane& bits) const { return raw >> bits.raw; }
  Lane operator<<(int bits) const { return wrap(raw << bits); }
  Lane operator>>(int bits) const { return raw >> bits; }
  Lane operator~() const { return wrap(~raw); }
  Lane operator-() const { return std::is_signed_v<T> ? wrap(-raw) : Lane(0) - *this; }

  Mask operator==(const Lane& other) const { return {raw == other.raw}; }
  Mask operator!=(const Lane& other) const { return {raw != other.raw}; }
  Mask operator<(const Lane& other) const { return {raw < other.raw}; }
  Mask operator<=(const Lane& other) const { return {raw <= other.raw}; }
  Mask operator>(const Lane& other) const { return {raw > other.raw}; }
  Mask operator>=(const Lane& other) const { return {raw >= other.raw}; }
};

template <class A, class B, Numbers V = std::conditional_t<Numbers<A>, A, B>>
V select(const LaneMask& mask, const A& if_true, const B& if_false) {
  return gpu::select(mask.raw, V(if_true).raw, V(if_false).raw);
}

// clang-format off
template <Numbers V> V min(V a, Like<V> b) { return gpu::min(a.raw, b.raw); }
template <Numbers V> V max(V a, Like<V> b) { return gpu::max(a.raw, b.raw); }
template <Integers V> V abs(V x) { return Limits<V>::is_signed ? max(x, -x) : x; }
template <Floats V> V abs(V x) { return gpu::abs(x.raw); }
template <Floats V> V floor(V x) { return gpu::floor(x.raw); }
template <Floats V> V ceil(V x) { return gpu::ceil(x.raw); }
template <Floats V> V fma(V a, Like<V> b, Like<V> c) { return gpu::fma(a.raw, b.raw, c.raw); }
template <Floats V> V opaque(V x) { return has_ieee_floats() ? x : V(gpu::opaque(x.raw)); }
// clang-format on

template <Numbers To, Numbers V>
To reinterpret(V x) {
  return To::wrap(To::type == V::type ? x.raw : gpu::bitcast(x.raw, To::type));
}

template <Arithmetic To, Numbers V>
Lane<To> convert(V x) {
  const gpu::Value converted = gpu::convert(x.raw, Lane<To>::type);
  return Floats<V> || std::same_as<To, Number<V>> ? converted : Lane<To>::wrap(converted);
}

// The device's conversions drop the sign of a NaN.
inline Lane<uint16_t> convert_to_float16(const Lane<float>& x) {
  constexpr Bits sign_bit = float_format(float16).sign_bit();
  return gpu::to_float16(x.raw) | ((reinterpret<Lane<uint32_t>>(x).raw >> 16) & sign_bit);
}

inline Lane<float> convert_from_float16(const Lane<uint16_t>& bits) {
  constexpr Bits sign_bit = float_format(float16).sign_bit();
  const gpu::Value converted = gpu::bitcast(gpu::from_float16(bits.raw), gpu::Type::u32);
  return gpu::bitcast(converted | ((bits.raw & sign_bit) << 16), gpu::Type::f32);
}

inline Lane<uint32_t> low_word(const Lane<uint64_t>& x) { return gpu::low_word(x.raw); }
inline Lane<uint32_t> high_word(const Lane<uint64_t>& x) { return gpu::high_word(x.raw); }
inline Lane<uint64_t> join_words(const Lane<uint32_t>& low, const Lane<uint32_t>& high) {
  return gpu::join_words(low.raw, high.raw);
}

inline std::array<Lane<uint32_t>, 2> multiply_words(const Lane<uint32_t>& a,
                                                    const Lane<uint32_t>& b) {
  if (!gpu::abilities().int64) return {a * b, gpu::multiply_high(a.raw, b.raw)};
  const Lane<uint64_t> product = convert<uint64_t>(a) * convert<uint64_t>(b);
  return {low_word(product), high_word(product)};
}

template <Floats V>
LaneMask is_unordered(V a, V b) {
  if (has_ieee_floats()) return (a != a) | (b != b);  // NOLINT(misc-redundant-expression)
  const auto is_nan = [](V x) {
    return (reinterpret<Signed<V>>(x) & Limits<Signed<V>>::max()) > pattern<V>(infinity<V>);
  };
  return is_nan(a) | is_nan(b);
}

/// Mesa rounds and truncates a float64 by adding and subtracting, and then optimises that away.
template <Floats V>
bool has_sound_rounding() {
  return has_ieee_floats() || std::same_as<Number<V>, float>;
}

template <Floats V>
V with_sign_of(V x, V size) {
  const Signed<V> sign = reinterpret<Signed<V>>(x) & Limits<Signed<V>>::min();
  return reinterpret<V>(reinterpret<Signed<V>>(size) | sign);
}

template <Floats V>
V trunc(V x) {
  return has_sound_rounding<V>() ? V(gpu::trunc(x.raw)) : with_sign_of(x, floor(abs(x)));
}

template <Floats V>
V round(V x) {
  if (has_sound_rounding<V>()) return gpu::round(x.raw);
  constexpr double always_whole = two_to_the(fraction_bits<V>);
  const V size = opaque(abs(x) + always_whole) - always_whole;
  return select(abs(x) < always_whole, with_sign_of(x, size), x);
}

/// Graphics hardware only estimates float32 quotients and roots, but it does fuse an fma, with
/// which one Newton step repairs them. A software device is the other way round.
template <Floats V>
bool needs_newton_step() {
  return std::same_as<Number<V>, float> && !has_ieee_floats() && !gpu::abilities().software;
}

/// Leaves alone an estimate that is exact, infinite or NaN.
template <Floats V>
V newton_step(V estimate, V residual, V slope) {
  const V refined = fma(residual, slope, estimate);
  const auto doubled_bits = reinterpret<Unsigned<V>>(refined) << 1;  // Drops the sign.
  const auto is_finite_nonzero = doubled_bits - 1 < 2 * uint64_t{pattern<V>(Limits<V>::max())};
  return select(is_finite_nonzero, refined, estimate);
}

template <Floats V>
V divide(V a, V b) {
  if (!needs_newton_step<V>()) return a / b;
  // The reciprocal of a huge divisor would be flushed to zero.
  const V factor = select(abs(b) > two_to_the(exponent_bias<V> - 1), V(0.25), 1);
  const V dividend = a * factor;
  const V divisor = b * factor;
  const V inverse = opaque(V(1) / divisor);
  const V estimate = opaque(dividend * inverse);
  return newton_step(estimate, fma(-estimate, divisor, dividend), inverse);
}

template <Floats V>
V sqrt(V x) {
  if (!needs_newton_step<V>()) return gpu::sqrt(x.raw);
  const V estimate = opaque(V(gpu::sqrt(x.raw)));
  return newton_step(estimate, fma(-estimate, estimate, x), V(0.5) / estimate);
}

/// Registers that carry lanes into and out of a branch or a loop.
template <size_t count>
class Carried {
 public:
  explicit Carried(auto&... lanes)
      : values_{&lanes.raw...}, registers_{gpu::Variable(lanes.raw)...} {}

  void save() const {
    for (size_t i = 0; i < count; ++i) registers_[i] = *values_[i];
  }
  void restore() const {
    for (size_t i = 0; i < count; ++i) *values_[i] = registers_[i].get();
  }

 private:
  std::array<gpu::Value*, count> values_;
  std::array<gpu::Variable, count> registers_;
};

template <Numbers... V>
void rarely(const LaneMask& mask, const gpu::Block& step, V&... state) {
  const Carried<sizeof...(V)> carried(state...);
  gpu::if_(mask.raw, [&] {
    step();
    carried.save();
  });
  carried.restore();
}

template <Numbers... V>
void repeat_while(const std::function<LaneMask()>& condition, const gpu::Block& step, V&... state) {
  const Carried<sizeof...(V)> carried(state...);
  const auto holds = [&] {
    carried.restore();
    return condition().raw;
  };
  gpu::while_(holds, [&] {
    carried.restore();
    step();
    carried.save();
  });
  carried.restore();
}

}  // namespace strida::math::on_gpu
