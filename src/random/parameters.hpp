#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "strida/random.hpp"

// Checks that the distributions share. `function` is the name that the error gives.

namespace strida::random {

/// `size` if the parameters broadcast to it, or with no size their common shape. They must be real,
/// and on the generator's device.
Shape draw_shape(std::string_view function, const Generator& generator,
                 const std::optional<Shape>& size,
                 std::initializer_list<ArrayLike> parameters = {});

/// The float dtype that was asked for, or else the device's default.
DType float_dtype(std::string_view function, const Generator& generator,
                  std::optional<DType> dtype);

inline DType parameter_dtype(const ArrayLike& parameter) {
  return parameter.array() != nullptr ? parameter.array()->dtype() : parameter.scalar().dtype();
}

// Whether a <= b, or a < b, everywhere. Arrays are computed to find out.
bool is_at_most(const ArrayLike& a, const ArrayLike& b);
bool is_below(const ArrayLike& a, const ArrayLike& b);

/// A parameter's value, for an error.
std::string describe(const ArrayLike& parameter);

}  // namespace strida::random
