#include "random/parameters.hpp"

#include "array/arguments.hpp"
#include "strida/elementwise.hpp"
#include "strida/reduction.hpp"

namespace strida::random {
namespace {

/// long double holds every 64-bit integer on the platforms that strida builds for.
long double exact(const ArrayLike& plain) {
  const Scalar number = plain.scalar();
  if (is_inexact(number.dtype())) return number.as<double>();
  return number.dtype() == uint64 ? static_cast<long double>(number.as<uint64_t>())
                                  : static_cast<long double>(number.as<int64_t>());
}

bool are_numbers(const ArrayLike& a, const ArrayLike& b) {
  return a.array() == nullptr && b.array() == nullptr;
}

}  // namespace

Shape draw_shape(std::string_view function, const Generator& generator,
                 const std::optional<Shape>& size, std::initializer_list<ArrayLike> parameters) {
  Shape shape = size.value_or(Shape());
  for (const ArrayLike& parameter : parameters) {
    if (is_complex(parameter_dtype(parameter))) {
      fail<TypeError>("{}: expected real parameters, got a complex one", function);
    }
    const Array* array = parameter.array();
    if (array == nullptr) continue;
    if (array->device() != generator.device()) {
      fail<DeviceError>("{}: expected parameters on the generator's device {}, got one on {}",
                        function, to_string(generator.device()), to_string(array->device()));
    }
    shape = broadcast_pair(function, shape, array->shape());
  }
  if (size && shape != *size) {
    fail<ValueError>("{}: expected parameters that broadcast to the size {}, got {}", function,
                     to_string(*size), to_string(shape));
  }
  return shape;
}

DType float_dtype(std::string_view function, const Generator& generator,
                  std::optional<DType> dtype) {
  if (dtype && !is_floating(*dtype)) {
    fail<TypeError>("{}: expected a real float dtype, got {}", function, to_string(*dtype));
  }
  return dtype.value_or(default_float(generator.device()));
}

bool is_at_most(const ArrayLike& a, const ArrayLike& b) {
  return are_numbers(a, b) ? exact(a) <= exact(b) : all(less_equal(a, b)).item<bool>();
}

bool is_below(const ArrayLike& a, const ArrayLike& b) {
  return are_numbers(a, b) ? exact(a) < exact(b) : all(less(a, b)).item<bool>();
}

std::string describe(const ArrayLike& parameter) {
  if (parameter.array() != nullptr)
    return "an array of shape " + to_string(parameter.array()->shape());
  const Scalar number = parameter.scalar();
  return is_inexact(number.dtype()) ? text("{}", number.as<double>())
                                    : text("{:.0f}", exact(parameter));
}

}  // namespace strida::random
