// Every formula, as a template over a lane type `V`: a SIMD vector on the CPU, and one thread's
// register on a GPU. Like the files that it gathers, this one has no include guard, because it is
// compiled once for each kind of lane.
//
// The includer defines STRIDA_LANES, and in `strida::math::STRIDA_LANES` this vocabulary:
//
//   V(number)                      a constant; a plain number beside a `V` becomes one
//   + - * / & | ^ ~ << >>          integers wrap; a divisor and a shift count must be in range
//   == != < <= > >=                give a mask, which has & | ^ !
//   select(mask, a, b)
//   min max abs floor ceil trunc round sqrt fma
//   divide(a, b)                   rounds correctly, while `a / b` may be a few ULP off
//   is_unordered(a, b)             whether either is NaN
//   convert<T>(x)                  as static_cast; a float must be in an integer's range
//   reinterpret<V>(x)              the same bits
//   opaque(x)                      x, but no algebra is done across it
//   rarely(mask, step, state...)   `step()` assigns to `state`, for the lanes of `mask` only
//   repeat_while(condition, step, state...)      the same, until `condition()` holds in no lane
//   low_word high_word join_words     between a uint64 and its words, which have ^ and +
//   multiply_words(a, b)           the low and the high word of the product
//   has_float16_conversion()       whether to use convert_to_float16 and convert_from_float16
//   has_ieee_floats()              else any comparison with NaN may hold
//   has_fused_multiply_add()       else `fma` may round twice
//
// `min` and `max` of a NaN are unspecified.

// Each file uses only those above it.
// clang-format off
#include "math/floats-inl.h"
#include "math/double_word-inl.h"
#include "math/arithmetic-inl.h"
#include "math/narrow_floats-inl.h"
#include "math/division-inl.h"
#include "math/exponential-inl.h"
#include "math/logarithm-inl.h"
#include "math/power-inl.h"
#include "math/hyperbolic-inl.h"
#include "math/angle_reduction-inl.h"
#include "math/trigonometric-inl.h"
#include "math/error_function-inl.h"
#include "math/random-inl.h"
// clang-format on
