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
};
using enum DType;

inline constexpr DType all_dtypes[] = {bool_,  int8,   int16,  int32,   int64,  uint8,
                                       uint16, uint32, uint64, float32, float64};

constexpr bool is_signed_integer(DType dtype) { return dtype >= int8 && dtype <= int64; }
constexpr bool is_unsigned_integer(DType dtype) { return dtype >= uint8 && dtype <= uint64; }
constexpr bool is_integer(DType dtype) { return dtype >= int8 && dtype <= uint64; }
constexpr bool is_floating(DType dtype) { return dtype >= float32; }

/// Bytes in one element.
constexpr int itemsize(DType dtype) {
  constexpr int bytes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
  return bytes[static_cast<int>(dtype)];
}

/// NumPy's name: "bool", "int32".
std::string_view to_string(DType dtype);

/// The dtype in which NumPy 2 combines arrays of these two.
DType promote_types(DType a, DType b);

template <class T>
concept Element = std::integral<T> || std::same_as<T, float> || std::same_as<T, double>;

template <Element T>
inline constexpr DType dtype_of = [] {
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

  /// bool, int64, float64, or uint64 for an integer too large for int64.
  DType dtype() const { return dtype_; }

  /// The value, converted as `static_cast` does.
  template <Element T>
  T as() const {
    if (dtype_ == float64) return static_cast<T>(real_);
    return dtype_ == uint64 ? static_cast<T>(static_cast<uint64_t>(integer_))
                            : static_cast<T>(integer_);
  }

 private:
  int64_t integer_ = 0;
  double real_ = 0;
  DType dtype_;
};

}  // namespace strida
