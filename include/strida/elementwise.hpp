#pragma once

#include <optional>
#include <span>

#include "strida/array.hpp"

// The Array API's elementwise functions. Arguments broadcast and promote as in NumPy 2.

namespace strida {

Array abs(const Array& x);
Array acos(const Array& x);
Array acosh(const Array& x);
Array asin(const Array& x);
Array asinh(const Array& x);
Array atan(const Array& x);
Array atanh(const Array& x);
Array bitwise_invert(const Array& x);
Array cbrt(const Array& x);
Array ceil(const Array& x);
Array cos(const Array& x);
Array cosh(const Array& x);
Array exp(const Array& x);
Array exp2(const Array& x);
Array expm1(const Array& x);
Array floor(const Array& x);
Array isfinite(const Array& x);
Array isinf(const Array& x);
Array isnan(const Array& x);
Array log(const Array& x);
Array log10(const Array& x);
Array log1p(const Array& x);
Array log2(const Array& x);
Array logical_not(const Array& x);
Array negative(const Array& x);
Array positive(const Array& x);
Array reciprocal(const Array& x);
Array round(const Array& x);
Array rsqrt(const Array& x);
Array sign(const Array& x);
Array signbit(const Array& x);
Array sin(const Array& x);
Array sinh(const Array& x);
Array sqrt(const Array& x);
Array square(const Array& x);
Array tan(const Array& x);
Array tanh(const Array& x);
Array trunc(const Array& x);

Array add(const ArrayLike& a, const ArrayLike& b);
Array atan2(const ArrayLike& a, const ArrayLike& b);
Array bitwise_and(const ArrayLike& a, const ArrayLike& b);
Array bitwise_left_shift(const ArrayLike& a, const ArrayLike& b);
Array bitwise_or(const ArrayLike& a, const ArrayLike& b);
Array bitwise_right_shift(const ArrayLike& a, const ArrayLike& b);
Array bitwise_xor(const ArrayLike& a, const ArrayLike& b);
Array copysign(const ArrayLike& a, const ArrayLike& b);
Array divide(const ArrayLike& a, const ArrayLike& b);
Array equal(const ArrayLike& a, const ArrayLike& b);
Array floor_divide(const ArrayLike& a, const ArrayLike& b);
Array greater(const ArrayLike& a, const ArrayLike& b);
Array greater_equal(const ArrayLike& a, const ArrayLike& b);
Array hypot(const ArrayLike& a, const ArrayLike& b);
Array less(const ArrayLike& a, const ArrayLike& b);
Array less_equal(const ArrayLike& a, const ArrayLike& b);
Array logaddexp(const ArrayLike& a, const ArrayLike& b);
Array logical_and(const ArrayLike& a, const ArrayLike& b);
Array logical_or(const ArrayLike& a, const ArrayLike& b);
Array logical_xor(const ArrayLike& a, const ArrayLike& b);
Array maximum(const ArrayLike& a, const ArrayLike& b);
Array minimum(const ArrayLike& a, const ArrayLike& b);
Array multiply(const ArrayLike& a, const ArrayLike& b);
Array nextafter(const ArrayLike& a, const ArrayLike& b);
Array not_equal(const ArrayLike& a, const ArrayLike& b);
Array pow(const ArrayLike& a, const ArrayLike& b);
Array remainder(const ArrayLike& a, const ArrayLike& b);
Array subtract(const ArrayLike& a, const ArrayLike& b);

/// `a` where `condition` is nonzero, else `b`.
Array where(const Array& condition, const ArrayLike& a, const ArrayLike& b);

struct ClipOptions {
  std::optional<ArrayLike> min = {};
  std::optional<ArrayLike> max = {};
};
Array clip(const Array& x, const ClipOptions& options);

struct CastOptions {
  bool copy = true;  ///< False gives `x` itself when it has the dtype already.
};
/// Integers wrap. A float saturates at an integer type's limits, and NaN gives 0.
Array astype(const Array& x, DType dtype, const CastOptions& options = {});

/// The dtype in which these operands are combined.
DType result_type(std::span<const ArrayLike> operands);

/// `target op= operand`, where `function` is the op: the result is written through `target`, whose
/// shape and kind of dtype must hold it.
void update_in_place(const Array& target, Array (*function)(const ArrayLike&, const ArrayLike&),
                     const ArrayLike& operand);
/// `x[i] += 1` writes to `x`, not to the snapshot.
void update_in_place(Indexed&& target, Array (*function)(const ArrayLike&, const ArrayLike&),
                     const ArrayLike& operand);

inline Array operator+(const Array& x) { return positive(x); }
inline Array operator-(const Array& x) { return negative(x); }
inline Array operator~(const Array& x) { return bitwise_invert(x); }
inline Array operator!(const Array& x) { return logical_not(x); }

template <class A, class B>
concept ArrayOperands = (std::derived_from<A, Array> || std::derived_from<B, Array>) &&
                        std::convertible_to<A, ArrayLike> && std::convertible_to<B, ArrayLike>;

#define STRIDA_OPERATOR(symbol, function)         \
  template <class A, class B>                     \
    requires ArrayOperands<A, B>                  \
  Array operator symbol(const A& a, const B& b) { \
    return function(a, b);                        \
  }
#define STRIDA_ARITHMETIC(symbol, in_place, function)                              \
  STRIDA_OPERATOR(symbol, function)                                                \
  inline const Array& operator in_place(const Array& target, const ArrayLike& x) { \
    update_in_place(target, function, x);                                          \
    return target;                                                                 \
  }                                                                                \
  inline void operator in_place(Indexed&& target, const ArrayLike& x) {            \
    update_in_place(std::move(target), function, x);                               \
  }

STRIDA_ARITHMETIC(+, +=, add)
STRIDA_ARITHMETIC(-, -=, subtract)
STRIDA_ARITHMETIC(*, *=, multiply)
STRIDA_ARITHMETIC(/, /=, divide)
STRIDA_ARITHMETIC(%, %=, remainder)
STRIDA_ARITHMETIC(&, &=, bitwise_and)
STRIDA_ARITHMETIC(|, |=, bitwise_or)
STRIDA_ARITHMETIC(^, ^=, bitwise_xor)
STRIDA_ARITHMETIC(<<, <<=, bitwise_left_shift)
STRIDA_ARITHMETIC(>>, >>=, bitwise_right_shift)
STRIDA_OPERATOR(==, equal)
STRIDA_OPERATOR(!=, not_equal)
STRIDA_OPERATOR(<, less)
STRIDA_OPERATOR(<=, less_equal)
STRIDA_OPERATOR(>, greater)
STRIDA_OPERATOR(>=, greater_equal)

#undef STRIDA_ARITHMETIC
#undef STRIDA_OPERATOR

}  // namespace strida
