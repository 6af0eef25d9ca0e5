#include "strida/numeric.hpp"

#include "exchange.hpp"
#include "reduction.hpp"

namespace strida::python {
namespace {

template <class Result>
void bind_closeness(nb::module_& module, const char* name,
                    Result (*function)(const ArrayLike&, const ArrayLike&, const CloseOptions&),
                    const char* description) {
  const CloseOptions defaults;
  module.def(
      name,
      [function](Data a, Data b, double rtol, double atol, bool equal_nan) {
        const bool are_numbers = plain_number(a.object) && plain_number(b.object);
        const nb::object left =
            are_numbers ? to_object(to_array(a.object, {})) : nb::borrow(a.object);
        const Operand first(left, array_in(b.object));
        const Operand second(b.object, array_in(left));
        return without_gil([&] { return function(first, second, {rtol, atol, equal_nan}); });
      },
      "a"_a, "b"_a, "rtol"_a = defaults.rtol, "atol"_a = defaults.atol, "equal_nan"_a = false,
      description);
}

bool are_equal(Data a, Data b, bool equal_nan) {
  const Array* placed = array_in(b.object);
  const Array first =
      placed != nullptr ? to_array_beside(a.object, *placed) : to_array(a.object, {});
  const Array second = to_array_beside(b.object, first);
  return without_gil([&] { return array_equal(first, second, {equal_nan}); });
}

Array differences(const Array& x, int64_t order, int axis, std::optional<Data> prepend,
                  std::optional<Data> append) {
  std::optional<Operand> before, after;
  DiffOptions options{axis, order};
  if (prepend)
    options.prepend.emplace(static_cast<const ArrayLike&>(before.emplace(prepend->object, &x)));
  if (append)
    options.append.emplace(static_cast<const ArrayLike&>(after.emplace(append->object, &x)));
  return diff(x, options);
}

}  // namespace

void bind_numeric(nb::module_& module) {
  module.def(
      "round", [](const Array& x, int decimals) { return round(x, decimals); }, "x"_a, "decimals"_a,
      "Rounded to so many decimal places. A negative count rounds to tens, hundreds and so on.");
  bind_closeness(
      module, "isclose", isclose,
      "Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.");
  bind_closeness(module, "allclose", allclose, "Whether `isclose` holds everywhere.");
  module.def("array_equal", are_equal, "a"_a, "b"_a, "equal_nan"_a = false,
             "Whether the shapes and all the elements are equal.");
  module.def(
      "nan_to_num",
      [](const Array& x, double nan, std::optional<double> posinf, std::optional<double> neginf) {
        return nan_to_num(x, {nan, posinf, neginf});
      },
      "x"_a, nb::kw_only(), "nan"_a = 0.0, "posinf"_a = nb::none(), "neginf"_a = nb::none(),
      "A copy with numbers for NaNs and infinities: by default 0 and the ends of the finite "
      "range.");
  bind_reduce(module, "count_nonzero", count_nonzero, "How many elements over `axis` are nonzero.");
  module.def("diff", differences, "x"_a, "n"_a = 1, "axis"_a = -1, "prepend"_a = nb::none(),
             "append"_a = nb::none(),
             "`x[i + 1] - x[i]` along `axis`, taken `n` times, after `prepend` and `append` are "
             "joined to `x`.");
}

}  // namespace strida::python
