// The type slots of `Array`: operators, indexing and length.

#include <type_traits>

#include "core/error.hpp"
#include "exchange.hpp"
#include "scalars.hpp"
#include "strida/elementwise.hpp"
#include "strida/linalg.hpp"
#include "subscript.hpp"

namespace strida::python {
namespace {

/// Python calls slots directly, so they report errors its way: by null, or else by -1.
template <class Body>
auto guarded(const Body& body) noexcept {
  constexpr bool gives_object = std::is_base_of_v<nb::object, decltype(body())>;
  try {
    if constexpr (gives_object) {
      return body().release().ptr();
    } else {
      return body();
    }
  } catch (...) {
    set_python_error();
  }
  if constexpr (gives_object) {
    return static_cast<PyObject*>(nullptr);
  } else {
    return decltype(body()){-1};
  }
}

const Array& self_array(PyObject* self) {
  const Array* array = array_in(self);
  if (array == nullptr)
    fail<TypeError>("expected an array made by strida, got an uninitialised one");
  return *array;
}

nb::object not_implemented() { return nb::borrow(Py_NotImplemented); }

template <UnaryFunction function>
PyObject* unary(PyObject* self) {
  return guarded([&] { return to_object(function(self_array(self))); });
}

PyObject* combine(BinaryFunction function, PyObject* a, PyObject* b) {
  return guarded([&] {
    return is_operand(a) && is_operand(b) ? to_object(apply(function, a, b)) : not_implemented();
  });
}

PyObject* update(BinaryFunction function, PyObject* self, PyObject* operand) {
  return guarded([&] {
    if (!is_operand(operand)) return not_implemented();
    const Array& target = self_array(self);
    if (is_scalar(self)) return to_object(apply(function, self, operand));
    update_in_place(target, function, Operand(operand, &target));
    return nb::borrow(self);
  });
}

template <BinaryFunction function>
PyObject* binary(PyObject* a, PyObject* b) {
  return combine(function, a, b);
}

template <BinaryFunction function>
PyObject* in_place(PyObject* self, PyObject* operand) {
  return update(function, self, operand);
}

bool is_repetition(PyObject* sequence, PyObject* count) {
  const Array* x = array_in(count);
  return x != nullptr && x->ndim() == 0 && is_integer(x->dtype()) &&
         (PyList_Check(sequence) || PyTuple_Check(sequence));
}

/// `[0] * x.max()` is left to the list, which repeats itself.
PyObject* product(PyObject* a, PyObject* b) {
  const bool repeats = is_repetition(a, b) || is_repetition(b, a);
  return repeats ? not_implemented().release().ptr() : combine(multiply, a, b);
}

PyObject* power(PyObject* a, PyObject* b, PyObject* modulus) {
  return modulus == Py_None ? combine(pow, a, b) : not_implemented().release().ptr();
}

PyObject* power_in_place(PyObject* self, PyObject* operand, PyObject* /*modulus*/) {
  return update(pow, self, operand);
}

PyObject* quotient_and_remainder(PyObject* a, PyObject* b) {
  return guarded([&]() -> nb::object {
    if (!is_operand(a) || !is_operand(b)) return not_implemented();
    return nb::make_tuple(apply(floor_divide, a, b), apply(remainder, a, b));
  });
}

Array matrix_product(const ArrayLike& a, const ArrayLike& b) {
  if (a.array() == nullptr || b.array() == nullptr) {
    fail<ValueError>("matmul: expected arrays with at least one axis, got a number");
  }
  return matmul(*a.array(), *b.array());
}

PyObject* compare(PyObject* a, PyObject* b, int relation) {
  static_assert(Py_LT == 0 && Py_LE == 1 && Py_EQ == 2 && Py_NE == 3 && Py_GT == 4 && Py_GE == 5);
  constexpr BinaryFunction relations[] = {less,      less_equal, equal,
                                          not_equal, greater,    greater_equal};
  return combine(relations[relation], a, b);
}

bool has_ellipsis(nb::handle key) {
  if (!PyTuple_Check(key.ptr())) return key.is(Py_Ellipsis);
  for (const nb::handle index : nb::borrow<nb::tuple>(key)) {
    if (index.is(Py_Ellipsis)) return true;
  }
  return false;
}

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded([&]() -> nb::object {
    Array picked = get_by_key(self_array(self), key);
    if (has_ellipsis(key)) return to_mutable_object(std::move(picked));
    return to_object(std::move(picked));
  });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  return guarded([&] {
    if (value == nullptr) fail<ValueError>("del: an array's elements cannot be deleted");
    set_by_key(self_array(self), key, value);
    return 0;
  });
}

Py_ssize_t length(PyObject* self) {
  return guarded([&]() -> Py_ssize_t {
    const Array& x = self_array(self);
    if (x.ndim() == 0)
      fail<TypeError>("len: expected an array with at least one axis, got a 0-d one");
    return x.shape()[0];
  });
}

/// Iteration calls this until it raises IndexError.
PyObject* item_at(PyObject* self, Py_ssize_t position) {
  return guarded([&] { return to_object(self_array(self)[position]); });
}

template <class Function>
PyType_Slot slot(int name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

}  // namespace

const PyType_Slot* array_slots() {
#define STRIDA_SLOTS(name, function) \
  slot(Py_nb_##name, binary<function>), slot(Py_nb_inplace_##name, in_place<function>)
  static const PyType_Slot slots[] = {
      STRIDA_SLOTS(add, add),
      STRIDA_SLOTS(subtract, subtract),
      STRIDA_SLOTS(true_divide, divide),
      STRIDA_SLOTS(floor_divide, floor_divide),
      STRIDA_SLOTS(remainder, remainder),
      STRIDA_SLOTS(and, bitwise_and),
      STRIDA_SLOTS(or, bitwise_or),
      STRIDA_SLOTS(xor, bitwise_xor),
      STRIDA_SLOTS(lshift, bitwise_left_shift),
      STRIDA_SLOTS(rshift, bitwise_right_shift),
      STRIDA_SLOTS(matrix_multiply, matrix_product),
      slot(Py_nb_multiply, product),
      slot(Py_nb_inplace_multiply, in_place<multiply>),
      slot(Py_nb_power, power),
      slot(Py_nb_inplace_power, power_in_place),
      slot(Py_nb_divmod, quotient_and_remainder),
      slot(Py_nb_negative, unary<negative>),
      slot(Py_nb_positive, unary<positive>),
      slot(Py_nb_absolute, unary<abs>),
      slot(Py_nb_invert, unary<bitwise_invert>),
      slot(Py_tp_richcompare, compare),
      slot(Py_mp_subscript, get_item),
      slot(Py_mp_ass_subscript, set_item),
      slot(Py_sq_length, length),
      slot(Py_sq_item, item_at),
      {0, nullptr},
  };
#undef STRIDA_SLOTS
  return slots;
}

}  // namespace strida::python
