#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace strida {

enum class DType : uint8_t {
  bool_,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  float16,
  bfloat16,
  float8_e4m3fn,
  float8_e5m2,
  complex64,
  complex128,
};
using enum DType;

inline constexpr DType all_dtypes[] = {
    bool_,   int8,    int16,   int32,    int64,         uint8,       uint16,    uint32,    uint64,
    float32, float64, float16, bfloat16, float8_e4m3fn, float8_e5m2, complex64, complex128};

constexpr bool is_signed_integer(DType dtype) { return dtype >= int8 && dtype <= int64; }
constexpr bool is_unsigned_integer(DType dtype) { return dtype >= uint8 && dtype <= uint64; }
constexpr bool is_integer(DType dtype) { return dtype >= int8 && dtype <= uint64; }
/// Real floats of any width.
constexpr bool is_floating(DType dtype) { return dtype >= float32 && dtype <= float8_e5m2; }
/// The floats of 16 and 8 bits. Each operation on them is computed in float32, then rounded.
constexpr bool is_narrow_float(DType dtype) { return dtype >= float16 && dtype <= float8_e5m2; }
constexpr bool is_complex(DType dtype) { return dtype >= complex64; }
constexpr bool is_inexact(DType dtype) { return dtype >= float32; }

/// The dtype of a complex number's parts; any other dtype itself.
constexpr DType part_dtype(DType dtype) {
  return dtype == complex64 ? float32 : dtype == complex128 ? float64 : dtype;
}

/// Bytes in one element.
constexpr int itemsize(DType dtype) {
  constexpr int bytes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 2, 2, 1, 1, 8, 16};
  return bytes[static_cast<int>(dtype)];
}

/// NumPy's name: "bool", "int32".
std::string_view to_string(DType dtype);

/// The dtype in which NumPy 2 combines arrays of these two.
DType promote_types(DType a, DType b);

template <class T>
concept Element = std::integral<T> || std::same_as<T, float> || std::same_as<T, double>;

/// `std::complex`, known by its members so that users need not compile its header.
template <class T>
concept ComplexElement = requires(const T& number) {
  { number.real() } -> std::floating_point;
  { number.imag() } -> std::floating_point;
} && (sizeof(T) == 2 * sizeof(float) || sizeof(T) == 2 * sizeof(double));

template <class T>
concept AnyElement = Element<T> || ComplexElement<T>;

template <AnyElement T>
inline constexpr DType dtype_of = [] {
  if (ComplexElement<T>) return sizeof(T) == 8 ? complex64 : complex128;
  if (std::same_as<T, bool>) return bool_;
  if (std::floating_point<T>) return sizeof(T) == 4 ? float32 : float64;
  if (std::is_signed_v<T>) {
    return sizeof(T) == 1 ? int8 : sizeof(T) == 2 ? int16 : sizeof(T) == 4 ? int32 : int64;
  }
  return sizeof(T) == 1 ? uint8 : sizeof(T) == 2 ? uint16 : sizeof(T) == 4 ? uint32 : uint64;
}();

/// A plain number. It is weak, as in NumPy 2: beside an array of its kind it takes that dtype.
class Scalar {
 public:
  template <Element T>
  Scalar(T value) {
    if constexpr (std::floating_point<T>) {
      dtype_ = float64;
      real_ = value;
    } else {
      integer_ = static_cast<int64_t>(value);
      dtype_ = std::same_as<T, bool> ? bool_ : integer_ < 0 && value > T{} ? uint64 : int64;
    }
  }

  template <ComplexElement T>
  Scalar(const T& value) : Scalar(value.real(), value.imag()) {}
  Scalar(double real, double imaginary) : real_(real), imaginary_(imaginary), dtype_(complex128) {}

  /// bool, int64, float64, complex128, or uint64 for an integer too large for int64.
  DType dtype() const { return dtype_; }

  /// The value or its real part, converted as `static_cast` does.
  template <Element T>
  T as() const {
    if (is_inexact(dtype_)) return static_cast<T>(real_);
    return dtype_ == uint64 ? static_cast<T>(static_cast<uint64_t>(integer_))
                            : static_cast<T>(integer_);
  }

  template <ComplexElement T>
  T as() const {
    using Part = decltype(T().real());
    return {as<Part>(), static_cast<Part>(imaginary_)};
  }
  double imaginary() const { return imaginary_; }

 private:
  int64_t integer_ = 0;
  double real_ = 0;
  double imaginary_ = 0;
  DType dtype_;
};

}  // namespace strida
