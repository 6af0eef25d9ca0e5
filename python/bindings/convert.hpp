#pragma once

#include <optional>
#include <string>
#include <vector>

#include "module.hpp"

// How arguments and results cross between Python and C++. To add a type, specialise `Convert`.
//
// nanobind's own casters only decline, to try the next overload. No function here has overloads, so
// these throw an error that says what was expected.

namespace strida::python {

template <class T>
struct Convert;

template <class T>
concept Convertible = requires { Convert<T>::annotation; };

template <>
struct Convert<DType> {
  static constexpr auto annotation = nb::detail::io_name("strida._typing.DTypeLike", "DType");
  static DType from(nb::handle object);
  static nb::object to(DType dtype);
};

template <>
struct Convert<Device> {
  static constexpr auto annotation = nb::detail::io_name("Device | str", "Device");
  static Device from(nb::handle object);
  static nb::object to(Device device);
};

template <>
struct Convert<Scalar> {
  static constexpr auto annotation = nb::detail::const_name("strida._typing.Number");
  static Scalar from(nb::handle object);
  static nb::object to(Scalar value);
};

template <>
struct Convert<Dims> {
  static constexpr auto annotation =
      nb::detail::io_name("int | collections.abc.Sequence[int]", "tuple[int, ...]");
  static Dims from(nb::handle object);
  static nb::object to(const Dims& dims);
};

template <>
struct Convert<Axes> {
  static constexpr auto annotation =
      nb::detail::const_name("int | collections.abc.Sequence[int] | None");
  static Axes from(nb::handle object) {
    return object.is_none() ? Axes() : Axes(Convert<Dims>::from(object));
  }
};

template <>
struct Convert<std::vector<Array>> {
  static constexpr auto annotation = nb::detail::io_name(
      "collections.abc.Sequence[strida._typing.ArrayLike]", "tuple[Array, ...]");
  /// Host data goes to the device of the first of our arrays.
  static std::vector<Array> from(nb::handle object);
  static nb::object to(const std::vector<Array>& arrays);
};

/// An argument that `Operand` or `to_array` converts once the device is known.
struct Data {
  nb::handle object;
};

template <>
struct Convert<Data> {
  static constexpr auto annotation = nb::detail::const_name("strida._typing.ArrayLike");
  static Data from(nb::handle object) { return {object}; }
};

template <class T>
struct Convert<std::optional<T>> {
  static constexpr auto annotation =
      nb::detail::make_caster<T>::Name + nb::detail::const_name(" | None");
  static std::optional<T> from(nb::handle object);
};

/// Throws "expected <expected>, got <the object's type>".
[[noreturn]] void fail_type(const char* expected, nb::handle object);

template <class T>
std::optional<T> Convert<std::optional<T>>::from(nb::handle object) {
  if (object.is_none()) return std::nullopt;
  if constexpr (Convertible<T>) {
    return Convert<T>::from(object);
  } else {
    T value{};
    if (nb::try_cast(object, value)) return value;
    fail_type(std::same_as<T, bool> ? "a bool or None" : "an integer in range or None", object);
  }
}

/// The Python class of `Array`, set when it is bound.
extern nb::handle array_type;

/// The array inside `object`, or null if it is something else.
inline const Array* array_in(nb::handle object) {
  const bool is_array = object.type().is(array_type) && nb::inst_ready(object);
  return is_array ? nb::inst_ptr<Array>(object) : nullptr;
}

nb::object to_object(Array array);
nb::str to_object(std::string_view text);
std::string class_name(nb::handle object);

/// The value of a bool, int, float or complex. NumPy's scalars have dtypes, so they do not count.
std::optional<Scalar> plain_number(nb::handle object);

/// Whether an object has items, which a 0-d array has not.
bool is_sequence(nb::handle object);

/// The dtype with NumPy's name `name`.
std::optional<DType> dtype_named(std::string_view name);

/// An instance of one of the named tuples in `strida._typing`.
template <class... Fields>
nb::object named_tuple(const char* name, const Fields&... fields) {
  return nb::module_::import_("strida._typing").attr(name)(to_object(fields)...);
}

/// What nanobind asks of a caster, in terms of `Convert`.
template <class T>
class Caster {
 public:
  using Value = T;
  static constexpr auto Name = Convert<T>::annotation;
  template <class>
  using Cast = T&;
  template <class>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(nb::handle object, uint8_t /*flags*/, nb::detail::cleanup_list* /*cleanup*/) {
    value_.emplace(Convert<T>::from(object));
    return true;
  }
  static nb::handle from_cpp(const T& value, nb::rv_policy /*policy*/,
                             nb::detail::cleanup_list* /*cleanup*/) {
    return Convert<T>::to(value).release();
  }
  explicit operator T&() { return *value_; }

 private:
  std::optional<T> value_;
};

}  // namespace strida::python

template <strida::python::Convertible T>
struct nanobind::detail::type_caster<T> : strida::python::Caster<T> {};

// An enum must be named, to outrank nanobind's caster for all enums.
template <>
struct nanobind::detail::type_caster<strida::DType> : strida::python::Caster<strida::DType> {};
