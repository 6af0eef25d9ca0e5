#include "gpu/builder/value.hpp"

#include <bit>
#include <cmath>

#include "gpu/builder/pairs.hpp"
#include "gpu/builder/recorder.hpp"

namespace strida::gpu {
namespace {

bool is_number(Type type) { return type != Type::boolean; }
bool is_whole(Type type) { return is_number(type) && !is_float(type); }
bool is_bitwise(Type type) { return !is_float(type); }
bool is_wide_integer(Type type) { return is_whole(type) && is_wide(type); }

void require(bool (*accepts)(Type), Type type, std::string_view operation) {
  if (!accepts(type)) reject_kernel(text("{} does not take {}", operation, type_name(type)));
}

/// Floats are never folded: even x + 0 changes -0.0.
bool is_exactly(const Value& value, Bits bits) {
  return !is_float(value.type()) && Recorder::constant_bits(value) == bits;
}

std::optional<int> unsigned_log2(const Value& value) {
  const auto bits = Recorder::constant_bits(value);
  if (value.type() != unsigned_type(value.type()) || !bits || !std::has_single_bit(*bits)) {
    return std::nullopt;
  }
  return std::countr_zero(*bits);
}

Value binary(Opcode opcode, Type result, const Value& a, const Value& b) {
  return is_pair(a.type()) ? pairs::binary(opcode, a, b) : emit(opcode, result, {a, b});
}

Value shift(Opcode opcode, const Value& a, const Value& count) {
  require(is_whole, a.type(), "a shift");
  require(is_whole, count.type(), "a shift count");
  Value bits = convert(count, Type::u32);
  // WGSL rejects an oversized constant, even where it is never reached.
  if (const auto known = Recorder::constant_bits(bits)) {
    bits = constant(Type::u32, *known % (8 * static_cast<Bits>(register_bytes(a.type()))));
  }
  if (is_exactly(bits, 0) || is_exactly(a, 0)) return with_type(a, a.type());
  return binary(opcode, a.type(), a, bits);
}

Value compare(Opcode opcode, Value a, Value b) {
  if (unify({&a, &b}) == Type::boolean && opcode >= Opcode::less) {
    return compare(opcode, convert(a, Type::u32), convert(b, Type::u32));
  }
  return binary(opcode, Type::boolean, a, b);
}

Value extreme(Opcode opcode, Value a, Value b) {
  const Type type = unify({&a, &b});
  if (is_number(type) && !is_pair(type)) return emit(opcode, type, {a, b});
  return select(opcode == Opcode::min ? a < b : b < a, a, b);
}

/// The width changes before the sign does, since WGSL's compiler extends by the wrong one.
Value convert_integer(const Value& a, Type type) {
  if (is_wide(a.type()) == is_wide(type)) return bitcast(a, type);
  if (!is_wide(type)) return bitcast(low_word(a), type);
  if (is_pair(type)) return bitcast(pairs::widen(a), type);
  return bitcast(emit(Opcode::convert, is_signed(a.type()) ? Type::i64 : Type::u64, {a}), type);
}

Value word_function(Opcode opcode, const Value& a) {
  return emit(opcode, Type::u32, {with_type(a, Type::u32)});
}

Value float_function(Opcode opcode, const Value& a) {
  require(is_float, a.type(), "a float function");
  return emit(opcode, a.type(), {a});
}

Value plain_bitcast(Value a, Type type) {
  if (Recorder::plain_number(a) && is_wide(type)) {
    a = with_type(a, is_float(a.type()) ? Type::f64 : Type::u64);
  }
  if (a.type() == type) return with_type(a, type);
  if (!is_number(a.type()) || !is_number(type) || is_wide(a.type()) != is_wide(type)) {
    reject_kernel(text("cannot bitcast {} to {}", type_name(a.type()), type_name(type)));
  }
  if (const auto bits = Recorder::constant_bits(a)) return Recorder::from_bits(type, *bits);
  if (is_pair(type)) return Recorder::current().pair(type, low_word(a), high_word(a));
  return emit(Opcode::bitcast, type, {a});
}

/// No compiler can know that the launch passes a zero.
Value hidden_zero(Type type) {
  const Value zero = Recorder::argument(Type::u32, Kernel::zero_word);
  return is_wide(type) ? join_words(zero, zero) : zero;
}

}  // namespace

Value constant(Type type, Scalar number) {
  const Bits bits = to_bits(number, dtype_of_register(type));
  // A compiler that assumes finite floats must not see the others.
  if (is_float(type) && Recorder::is_active() && !Recorder::current().abilities.ieee_floats &&
      !std::isfinite(from_bits(bits, dtype_of_register(type)).as<double>())) {
    return opaque(Recorder::from_bits(type, bits));
  }
  return Recorder::from_bits(type, bits);
}

Value operator+(Value a, Value b) {
  require(is_number, unify({&a, &b}), "+");
  if (is_exactly(a, 0)) return b;
  return is_exactly(b, 0) ? a : binary(Opcode::add, a.type(), a, b);
}

Value operator-(Value a, Value b) {
  require(is_number, unify({&a, &b}), "-");
  return is_exactly(b, 0) ? a : binary(Opcode::subtract, a.type(), a, b);
}

Value operator*(Value a, Value b) {
  require(is_number, unify({&a, &b}), "*");
  if (is_exactly(a, 0) || is_exactly(b, 1)) return a;
  if (is_exactly(b, 0) || is_exactly(a, 1)) return b;
  return binary(Opcode::multiply, a.type(), a, b);
}

// A constant divisor of 0 may stand in a branch that is never taken, and must still compile.
Value operator/(Value a, Value b) {
  require(is_number, unify({&a, &b}), "/");
  if (is_exactly(b, 0) || is_exactly(b, 1)) return a;
  if (const auto bits = unsigned_log2(b)) return a >> *bits;
  return binary(Opcode::divide, a.type(), a, b);
}

Value operator%(Value a, Value b) {
  require(is_whole, unify({&a, &b}), "%");
  if (const auto bits = unsigned_log2(b)) return a & ((Bits{1} << *bits) - 1);
  // Vulkan leaves the remainder of a negative number undefined.
  if (is_signed(a.type()) || is_pair(a.type()) || is_exactly(b, 0)) return a - a / b * b;
  return emit(Opcode::remainder, a.type(), {a, b});
}

Value operator&(Value a, Value b) {
  require(is_bitwise, unify({&a, &b}), "&");
  if (is_exactly(a, 0)) return a;
  return is_exactly(b, 0) ? b : binary(Opcode::bit_and, a.type(), a, b);
}

Value operator|(Value a, Value b) {
  require(is_bitwise, unify({&a, &b}), "|");
  if (is_exactly(a, 0)) return b;
  return is_exactly(b, 0) ? a : binary(Opcode::bit_or, a.type(), a, b);
}

Value operator^(Value a, Value b) {
  require(is_bitwise, unify({&a, &b}), "^");
  if (is_exactly(a, 0)) return b;
  if (is_exactly(b, 0)) return a;
  return a.type() == Type::boolean ? a != b : binary(Opcode::bit_xor, a.type(), a, b);
}

Value operator<<(Value a, Value count) { return shift(Opcode::shift_left, a, count); }
Value operator>>(Value a, Value count) { return shift(Opcode::shift_right, a, count); }

Value operator-(Value a) {
  return is_float(a.type()) ? emit(Opcode::negate, a.type(), {a}) : 0 - a;
}

Value operator~(Value a) {
  require(is_whole, a.type(), "~");
  return is_pair(a.type()) ? a ^ -1 : emit(Opcode::bit_not, a.type(), {a});
}

Value operator!(Value a) {
  return emit(Opcode::logical_not, Type::boolean, {with_type(a, Type::boolean)});
}

Value operator==(Value a, Value b) { return compare(Opcode::equal, a, b); }
Value operator!=(Value a, Value b) { return compare(Opcode::not_equal, a, b); }
Value operator<(Value a, Value b) { return compare(Opcode::less, a, b); }
Value operator<=(Value a, Value b) { return compare(Opcode::less_equal, a, b); }
Value operator>(Value a, Value b) { return b < a; }
Value operator>=(Value a, Value b) { return b <= a; }

Value select(Value condition, Value if_true, Value if_false) {
  condition = with_type(condition, Type::boolean);
  const Type type = unify({&if_true, &if_false});
  if (const auto known = Recorder::constant_bits(condition))
    return *known != 0 ? if_true : if_false;
  if (!is_pair(type)) return emit(Opcode::select, type, {condition, if_true, if_false});
  return pairs::wordwise(if_true, if_false,
                         [&](Value a, Value b) { return select(condition, a, b); });
}

Value min(Value a, Value b) { return extreme(Opcode::min, a, b); }
Value max(Value a, Value b) { return extreme(Opcode::max, a, b); }

Value convert(Value a, Type type) {
  if (const auto number = Recorder::plain_number(a)) return constant(type, *number);
  if (a.type() == type) return a;
  if (const auto bits = Recorder::constant_bits(a)) {
    return constant(type, from_bits(*bits, dtype_of_register(a.type())));
  }
  if (type == Type::boolean) return !(a == 0);
  if (a.type() == Type::boolean) return select(a, constant(type, 1), 0);
  if (is_whole(a.type()) && is_whole(type)) return convert_integer(a, type);
  if (is_pair(a.type())) return with_type(pairs::to_float(a), type);
  if (is_pair(type)) return pairs::from_float(a, type);
  return emit(Opcode::convert, type, {a});
}

// NVIDIA's Vulkan compiler may do an operation on the sign bit of a float64 as arithmetic, which
// leaves a NaN's sign as it was. So it must not see where the bits come from.
Value bitcast(Value a, Type type) {
  const Value bits = plain_bitcast(a, type);
  const bool exposes_float64 =
      a.type() == Type::f64 && type != Type::f64 && !Recorder::constant_bits(bits);
  return exposes_float64 && !Recorder::current().abilities.ieee_floats ? opaque(bits) : bits;
}

Value low_word(Value a) {
  require(is_wide_integer, a.type(), "low_word");
  if (const auto word = Recorder::current().known_word(a, 0)) return *word;
  return emit(Opcode::convert, Type::u32, {bitcast(a, Type::u64)});
}

Value high_word(Value a) {
  require(is_wide_integer, a.type(), "high_word");
  if (const auto word = Recorder::current().known_word(a, 1)) return *word;
  return low_word(bitcast(a, Type::u64) >> word_bits);
}

Value join_words(Value low, Value high) {
  low = with_type(low, Type::u32);
  high = with_type(high, Type::u32);
  if (is_pair(Type::u64)) return Recorder::current().pair(Type::u64, low, high);
  const Value upper = convert(high, Type::u64) << word_bits;
  return upper | convert(low, Type::u64);
}

Value multiply_high(Value a, Value b) {
  a = with_type(a, Type::u32);
  b = with_type(b, Type::u32);
  if (is_pair(Type::u64)) return pairs::multiply_high(a, b);
  return high_word(convert(a, Type::u64) * convert(b, Type::u64));
}

Value count_ones(Value a) { return word_function(Opcode::count_ones, a); }
Value leading_zeros(Value a) { return word_function(Opcode::leading_zeros, a); }
Value trailing_zeros(Value a) { return word_function(Opcode::trailing_zeros, a); }

Value abs(Value a) { return float_function(Opcode::abs, a); }
Value floor(Value a) { return float_function(Opcode::floor, a); }
Value ceil(Value a) { return float_function(Opcode::ceil, a); }
Value trunc(Value a) { return float_function(Opcode::trunc, a); }
Value round(Value a) { return float_function(Opcode::round, a); }
Value sqrt(Value a) { return float_function(Opcode::sqrt, a); }

Value fma(Value a, Value b, Value c) {
  require(is_float, unify({&a, &b, &c}), "fma");
  return emit(Opcode::fma, a.type(), {a, b, c});
}

Value to_float16(Value a) { return emit(Opcode::to_float16, Type::u32, {with_type(a, Type::f32)}); }
Value from_float16(Value bits) {
  return emit(Opcode::from_float16, Type::f32, {with_type(bits, Type::u32)});
}

Value opaque(Value a) {
  const Type type = a.type();
  if (is_float(type) && Recorder::current().abilities.ieee_floats) return a;
  if (type == Type::boolean) return a ^ (hidden_zero(Type::u32) != 0);
  return bitcast(plain_bitcast(a, unsigned_type(type)) ^ hidden_zero(unsigned_type(type)), type);
}

Value call_math_library(const char* name, const Values& arguments) {
  if (!Recorder::current().abilities.math_library) reject_kernel("the device has no math library");
  Values operands = arguments;
  for (Value& operand : operands) unify({&operands.front(), &operand});
  const Type type = operands.at(0).type();
  require(is_float, type, name);
  return Recorder::current().append({.opcode = Opcode::call, .type = type, .callee = name},
                                    operands);
}

Variable::Variable(Value initial) {
  const auto declare = [](Value value) {
    return emit(Opcode::declare_variable, value.type(), {value});
  };
  register_ = is_pair(initial.type()) ? pairs::wordwise(initial, declare) : declare(initial);
}

Value Variable::get() const {
  const auto read = [](Value name) { return emit(Opcode::read_variable, name.type(), {name}); };
  return is_pair(register_.type()) ? pairs::wordwise(register_, read) : read(register_);
}

void Variable::operator=(Value value) const {
  value = with_type(value, register_.type());
  if (is_pair(value.type())) {
    emit(Opcode::assign_variable, Type::u32, {low_word(register_), low_word(value)});
    emit(Opcode::assign_variable, Type::u32, {high_word(register_), high_word(value)});
  } else {
    emit(Opcode::assign_variable, value.type(), {register_, value});
  }
}

}  // namespace strida::gpu
