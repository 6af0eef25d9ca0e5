#pragma once

#include <optional>

#include "convert.hpp"
#include "strida/creation.hpp"

// Elements on their way from and to other Python objects.

namespace strida::python {

/// One of our arrays as it is, unless `options` change it; or a copy of a number, a buffer, nested
/// sequences or whatever else NumPy can read.
Array to_array(nb::handle object, const CreateOptions& options);

/// An array over the object's own memory, which must be as `options` ask.
Array to_shared_array(nb::handle object, const CreateOptions& options);

/// One of our arrays wherever it is, or a copy of host data on the device of `neighbor`.
Array to_array_beside(nb::handle object, const Array& neighbor);

nb::object to_nested_lists(const Array& x);

/// The elements as bytes, with their dtype, shape and device.
nb::tuple pickled_state(const Array& x);
Array from_pickled_state(const nb::tuple& state);

/// Whether an operator should handle this object, and not leave it to the object's own methods.
bool is_operand(nb::handle object);

/// Keeps alive what an `ArrayLike` refers to. Host data goes to the device of `neighbor`.
class Operand {
 public:
  Operand(nb::handle object, const Array* neighbor) : value_(false) {
    const Array* array = array_in(object);
    value_ = array != nullptr ? ArrayLike(*array) : convert(object, neighbor);
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand() = default;

  operator const ArrayLike&() const { return value_; }

 private:
  ArrayLike convert(nb::handle object, const Array* neighbor);

  std::optional<Array> copied_;
  ArrayLike value_;
};

using UnaryFunction = Array (*)(const Array&);
using BinaryFunction = Array (*)(const ArrayLike&, const ArrayLike&);

inline Array apply(BinaryFunction function, nb::handle a, nb::handle b) {
  return function(Operand(a, array_in(b)), Operand(b, array_in(a)));
}

}  // namespace strida::python
