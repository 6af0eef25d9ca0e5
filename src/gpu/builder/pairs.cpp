#include "gpu/builder/pairs.hpp"

#include "gpu/builder/control.hpp"
#include "gpu/builder/recorder.hpp"

namespace strida::gpu::pairs {
namespace {

constexpr int top_bit = word_bits - 1;

Value make(Type type, Value low, Value high) { return bitcast(join_words(low, high), type); }

/// The high word, with the sign of the whole.
Value signed_high_word(Value a) {
  return bitcast(high_word(a), is_signed(a.type()) ? Type::i32 : Type::u32);
}

/// The word that continues `word` upwards: all ones under a negative i32, else zero.
Value extension(Value word) {
  return is_signed(word.type()) ? bitcast(word >> top_bit, Type::u32) : constant(Type::u32, 0);
}

Value magnitude(Value a) { return bitcast(select(a < 0, -a, a), Type::u64); }

Value add(Value a, Value b) {
  const Value low = low_word(a) + low_word(b);
  const Value carry = convert(low < low_word(a), Type::u32);
  return make(a.type(), low, high_word(a) + high_word(b) + carry);
}

Value subtract(Value a, Value b) {
  const Value borrow = convert(low_word(a) < low_word(b), Type::u32);
  return make(a.type(), low_word(a) - low_word(b), high_word(a) - high_word(b) - borrow);
}

Value multiply(Value a, Value b) {
  const Value carry = pairs::multiply_high(low_word(a), low_word(b));
  const Value crossed = low_word(a) * high_word(b) + high_word(a) * low_word(b);
  return make(a.type(), low_word(a) * low_word(b), crossed + carry);
}

/// One bit of the quotient in each round; the dividend shifts out as the quotient shifts in.
Value long_division(Value dividend, Value divisor) {
  const Variable bits(dividend);
  const Variable remainder(Type::u64, 0);
  for_(0, 2 * word_bits, 1, [&](Value /*round*/) {
    const Value grown = remainder << 1 | bits >> (2 * word_bits - 1);
    const Value fits = grown >= divisor;
    remainder = select(fits, grown - divisor, grown);
    bits = bits << 1 | convert(fits, Type::u64);
  });
  return bits;
}

Value divide(Value a, Value b) {
  if (is_signed(a.type())) {
    const Value quotient = bitcast(magnitude(a) / magnitude(b), Type::i64);
    return select((a ^ b) < 0, -quotient, quotient);
  }
  const Variable quotient(Type::u64, 0);
  if_((high_word(a) | high_word(b)) == 0,
      [&] { quotient = join_words(low_word(a) / low_word(b), 0); },
      [&] { quotient = long_division(a, b); });
  return quotient;
}

// The bits that cross between the words move in two steps, since no shift may reach 32.
Value shift_left(Value a, Value count) {
  const Value within = count & top_bit;
  const Value low = low_word(a) << within;
  const Value high = high_word(a) << within | low_word(a) >> 1 >> (top_bit - within);
  const Value far = count >= word_bits;
  return make(a.type(), select(far, 0, low), select(far, low, high));
}

Value shift_right(Value a, Value count) {
  const Value within = count & top_bit;
  const Value upper = signed_high_word(a);
  const Value high = bitcast(upper >> within, Type::u32);
  const Value low = low_word(a) >> within | high_word(a) << 1 << (top_bit - within);
  const Value far = count >= word_bits;
  return make(a.type(), select(far, high, low), select(far, extension(upper), high));
}

Value less(Value a, Value b) {
  const Value by_high = signed_high_word(a) < signed_high_word(b);
  return select(high_word(a) == high_word(b), low_word(a) < low_word(b), by_high);
}

Value equal(Value a, Value b) {
  return (low_word(a) == low_word(b)) & (high_word(a) == high_word(b));
}

}  // namespace

Value binary(Opcode opcode, Value a, Value b) {
  switch (opcode) {
    case Opcode::add:
      return add(a, b);
    case Opcode::subtract:
      return subtract(a, b);
    case Opcode::multiply:
      return multiply(a, b);
    case Opcode::divide:
      return divide(a, b);
    case Opcode::shift_left:
      return shift_left(a, b);
    case Opcode::shift_right:
      return shift_right(a, b);
    case Opcode::equal:
      return equal(a, b);
    case Opcode::not_equal:
      return !equal(a, b);
    case Opcode::less:
      return less(a, b);
    case Opcode::less_equal:
      return !less(b, a);
    default:
      return wordwise(a, b, [&](Value x, Value y) { return emit(opcode, Type::u32, {x, y}); });
  }
}

Value wordwise(Value a, const std::function<Value(Value)>& function) {
  const Value low = function(low_word(a));
  return make(a.type(), low, function(high_word(a)));
}

Value wordwise(Value a, Value b, const std::function<Value(Value, Value)>& function) {
  const Value low = function(low_word(a), low_word(b));
  return make(a.type(), low, function(high_word(a), high_word(b)));
}

Value widen(Value word) { return join_words(bitcast(word, Type::u32), extension(word)); }

Value multiply_high(Value a, Value b) {
  constexpr int half = word_bits / 2;
  constexpr uint32_t lower = (1U << half) - 1;
  const Value middle = (a >> half) * (b & lower) + ((a & lower) * (b & lower) >> half);
  const Value other_middle = (a & lower) * (b >> half) + (middle & lower);
  return (a >> half) * (b >> half) + (middle >> half) + (other_middle >> half);
}

// The leading 32 bits round as the whole does, once any lower bit is folded into the last of them.
Value to_float(Value a) {
  if (is_signed(a.type())) {
    const Value positive = to_float(magnitude(a));
    return select(a < 0, -positive, positive);
  }
  constexpr int exponent_bias = 127;
  constexpr int fraction_bits = 23;
  const Value dropped = word_bits - leading_zeros(high_word(a));
  const Value leading = a >> dropped;
  const Value inexact = convert(leading << dropped != a, Type::u32);
  const Value scale = bitcast((dropped + exponent_bias) << fraction_bits, Type::f32);
  return convert(low_word(leading) | inexact, Type::f32) * scale;
}

Value from_float(Value a, Type type) {
  const Value size = abs(with_type(a, Type::f32));
  const Value high = trunc(size * 0x1p-32F);
  const Value whole =
      make(type, convert(size - high * 0x1p32F, Type::u32), convert(high, Type::u32));
  return is_signed(type) ? select(a < 0, -whole, whole) : whole;
}

}  // namespace strida::gpu::pairs
