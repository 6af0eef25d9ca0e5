#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include "core/dtype.hpp"

// Values of the kernel being built on this thread. Each operation appends a statement to it.

namespace strida::gpu {

/// What a register holds. Where the device has no 64-bit integers they become pairs of words.
enum class Type : uint8_t { boolean, i32, u32, i64, u64, f32, f64 };

constexpr bool is_float(Type type) { return type >= Type::f32; }
constexpr bool is_signed(Type type) { return type == Type::i32 || type == Type::i64; }
constexpr bool is_wide(Type type) {
  return type == Type::i64 || type == Type::u64 || type == Type::f64;
}

/// Narrow integers are held in 32 bits, extended by their sign; narrow floats as their bits.
constexpr Type register_type(DType dtype) {
  if (dtype == bool_) return Type::boolean;
  const bool wide = itemsize(dtype) == 8;
  if (dtype == float32 || dtype == float64) return wide ? Type::f64 : Type::f32;
  if (is_signed_integer(dtype)) return wide ? Type::i64 : Type::i32;
  return wide ? Type::u64 : Type::u32;
}

/// An immutable value, usable in the block that made it and the blocks inside. Assigning to a C++
/// variable of this type only renames; a loop or branch that changes something needs a `Variable`.
///
/// Operands must have one type. A C++ number takes the type of the operand, variable or memory that
/// it meets; on its own an integer is a u32.
class Value {
 public:
  Value() = default;
  template <Element T>
  Value(T number)
      : number_(number),
        type_(std::same_as<T, bool>    ? Type::boolean
              : std::floating_point<T> ? Type::f32
                                       : Type::u32) {}

  Type type() const { return type_; }

 private:
  friend struct Recorder;
  /// Says what `payload_` is.
  enum class Origin : uint8_t {
    number,     ///< Nothing: `number_` has yet to meet a type.
    constant,   ///< The bits.
    argument,   ///< The place of the first word among the launch's scalars.
    statement,  ///< Its place in the kernel.
    pair,       ///< The places of the low and the high word.
  };
  Value(Origin origin, Type type, Bits payload) : payload_(payload), origin_(origin), type_(type) {}

  Scalar number_ = 0;
  Bits payload_ = 0;
  Origin origin_ = Origin::number;
  Type type_ = Type::u32;
};
using Values = std::vector<Value>;

/// Exact, infinities and NaN included.
Value constant(Type type, Scalar number);

// Integers wrap. An integer divisor is never 0, nor -1 under the lowest value; division truncates.
// A shift count is any integer below the width. Each float operation rounds on its own on CUDA,
// while WebGPU may contract and reassociate, and promises nothing of how NaN compares.
Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator%(Value a, Value b);  ///< Integers only.
Value operator&(Value a, Value b);  ///< This and the next two take booleans too.
Value operator|(Value a, Value b);
Value operator^(Value a, Value b);
Value operator<<(Value a, Value count);
Value operator>>(Value a, Value count);
Value operator-(Value a);
Value operator~(Value a);
Value operator!(Value a);
Value operator==(Value a, Value b);
Value operator!=(Value a, Value b);
Value operator<(Value a, Value b);
Value operator<=(Value a, Value b);
Value operator>(Value a, Value b);
Value operator>=(Value a, Value b);

Value select(Value condition, Value if_true, Value if_false);
/// On floats, the result for a NaN is the device's own.
Value min(Value a, Value b);
Value max(Value a, Value b);

/// As `static_cast`. A float that becomes an integer must be in its range.
Value convert(Value a, Type type);
/// Between types of one width.
Value bitcast(Value a, Type type);

// The u32 halves of a 64-bit integer, and the u64 of two halves.
Value low_word(Value a);
Value high_word(Value a);
Value join_words(Value low, Value high);

// On u32.
Value multiply_high(Value a, Value b);
Value count_ones(Value a);
Value leading_zeros(Value a);   ///< 32 for 0.
Value trailing_zeros(Value a);  ///< 32 for 0.

// On floats. WebGPU may round `fma` twice, and its `/` and `sqrt` may be a few ULP off.
Value abs(Value a);
Value floor(Value a);
Value ceil(Value a);
Value trunc(Value a);
Value round(Value a);  ///< Halves to even.
Value sqrt(Value a);
Value fma(Value a, Value b, Value c);

// Between an f32 and the bits of a float16; see `Abilities::float16_casts`.
Value to_float16(Value a);
Value from_float16(Value bits);

/// `a`, hidden from the optimiser, so that `opaque(a + b) - a` is not simplified to `b`.
Value opaque(Value a);

/// The device library's function of this C name ("exp", "atan2"); see `Abilities::math_library`.
Value call_math_library(const char* name, const Values& arguments);

/// A mutable register.
class Variable {
 public:
  explicit Variable(Value initial);
  Variable(Type type, Scalar initial) : Variable(constant(type, initial)) {}
  Variable(const Variable&) = default;  ///< Another name for the same register.
  ~Variable() = default;

  /// What it holds at this point of the kernel.
  Value get() const;
  operator Value() const { return get(); }
  void operator=(Value value) const;
  void operator=(const Variable& other) const { *this = other.get(); }
  void operator+=(Value value) const { *this = get() + value; }

 private:
  friend struct Recorder;
  Value register_;
};

}  // namespace strida::gpu
