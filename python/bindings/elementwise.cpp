#include "strida/elementwise.hpp"

#include "core/error.hpp"
#include "exchange.hpp"

namespace strida::python {
namespace {

// Arguments without names take nanobind's fastest path, so the signatures are spelt out.

void bind_unary(nb::module_& module, const char* name, UnaryFunction function,
                const char* description) {
  const std::string signature = "def " + std::string(name) + "(x: Array, /) -> Array";
  module.def(
      name, [function](const Array& x) { return to_object(function(x)); },
      nb::sig(signature.c_str()), description);
}

void bind_binary(nb::module_& module, const char* name, BinaryFunction function,
                 const char* description) {
  const std::string signature =
      "def " + std::string(name) +
      "(x1: strida._typing.ArrayLike, x2: strida._typing.ArrayLike, /) -> Array";
  module.def(
      name,
      [function](nb::handle a, nb::handle b) {
        const bool are_numbers = array_in(b) == nullptr && plain_number(a) && plain_number(b);
        return to_object(are_numbers ? function(to_array(a, {}), *plain_number(b))
                                     : apply(function, a, b));
      },
      nb::sig(signature.c_str()), description);
}

/// Host data goes to the device of whichever argument is an array.
Array choose_between(Data condition, Data a, Data b) {
  const Array* placed = array_in(a.object) != nullptr ? array_in(a.object) : array_in(b.object);
  const Array mask = placed != nullptr ? to_array_beside(condition.object, *placed)
                                       : to_array(condition.object, {});
  const Array* neighbor = placed != nullptr ? placed : &mask;
  return where(mask, Operand(a.object, neighbor), Operand(b.object, neighbor));
}

Array clip_between(const Array& x, std::optional<Data> min, std::optional<Data> max,
                   std::optional<Data> a_min, std::optional<Data> a_max) {
  if ((min && a_min) || (max && a_max)) {
    fail<TypeError>("clip: expected each bound once, got one under both of its names");
  }
  if (a_min) min = a_min;
  if (a_max) max = a_max;
  std::optional<Operand> lowest, highest;
  ClipOptions options;
  if (min) options.min.emplace(static_cast<const ArrayLike&>(lowest.emplace(min->object, &x)));
  if (max) options.max.emplace(static_cast<const ArrayLike&>(highest.emplace(max->object, &x)));
  return clip(x, options);
}

Array cast_to(const Array& x, DType dtype, bool copy, std::optional<Device> device) {
  if (!device || *device == x.device()) return astype(x, dtype, {.copy = copy});
  return without_gil([&] { return asarray(x, {dtype, device}); });
}

}  // namespace

void bind_elementwise(nb::module_& module) {
#define UNARY(name, domain, result, cost, description) bind_unary(module, #name, name, description);
#define BINARY(name, domain, result, cost, description) \
  bind_binary(module, #name, name, description);
#include "graph/elementwise_table.inc"

  module.def("where", choose_between, "condition"_a, "x1"_a, "x2"_a,
             "`x1` where `condition` is nonzero, else `x2`.");
  module.def(
      "clip", clip_between, "x"_a, "min"_a = nb::none(), "max"_a = nb::none(), nb::kw_only(),
      "a_min"_a = nb::none(), "a_max"_a = nb::none(),
      "Each element limited to the range from `min` to `max`, or `a_min` to `a_max`.\n\n"
      "The dtype is that of `x`, unless a bound is of a higher kind, as a float is for integers.");
  module.def("astype", cast_to, "x"_a, "dtype"_a, nb::kw_only(), "copy"_a = true,
             "device"_a = nb::none(),
             "The elements cast to `dtype`.\n\n"
             "Integers wrap. A float saturates at an integer type's limits, and NaN gives 0.");
}

}  // namespace strida::python
