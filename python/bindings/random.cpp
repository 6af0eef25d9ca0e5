#include "strida/random.hpp"

#include "core/error.hpp"
#include "exchange.hpp"

namespace strida::python {
namespace {

using random::Generator;
using MaybeSize = std::optional<Shape>;
using MaybeDType = std::optional<DType>;

/// Two parameters of a distribution. Host data goes to the generator's device.
class Parameters {
 public:
  Parameters(const Generator& generator, nb::handle first, nb::handle second)
      : neighbor_(empty({}, {bool_, generator.device()})),
        first_(first, &neighbor_),
        second_(second, &neighbor_) {}

  const ArrayLike& first() const { return first_; }
  const ArrayLike& second() const { return second_; }

 private:
  Array neighbor_;
  Operand first_, second_;
};

uint64_t to_word(const char* what, nb::handle number) {
  const nb::object integer = checked(PyNumber_Index(number.ptr()));
  uint64_t word = 0;
  if (!nb::try_cast(integer, word)) {
    fail<ValueError>("{}: expected an integer from 0 to 2**64 - 1, got {}", what,
                     nb::repr(integer).c_str());
  }
  return word;
}

nb::dict state_of(const Generator& generator) {
  const random::State state = generator.state();
  nb::dict saved;
  saved["key"] = state.key;
  saved["counter"] = state.counter;
  return saved;
}

random::State to_state(const nb::dict& saved) {
  return {to_word("key", saved["key"]), to_word("counter", saved["counter"])};
}

Generator make_generator(nb::handle seed, std::optional<Device> device) {
  if (seed.is_none()) return random::default_rng({}, {device});
  if (!nb::isinstance<Generator>(seed)) return random::default_rng(to_word("seed", seed), {device});
  const auto& given = nb::cast<const Generator&>(seed);
  if (device.value_or(given.device()) != given.device()) {
    fail<ValueError>("default_rng: expected a generator on {}, got one on {}", to_string(*device),
                     to_string(given.device()));
  }
  return given;
}

Array draw_integers(const Generator& self, Data low, std::optional<Data> high, MaybeSize size,
                    MaybeDType dtype, bool endpoint) {
  const nb::object start = high ? nb::borrow(low.object) : nb::int_(0);
  nb::object stop = nb::borrow(high.value_or(low).object);
  // No dtype holds the end of the whole range of uint64.
  if (!endpoint && nb::isinstance<nb::int_>(stop) &&
      stop.equal(nb::int_(UINT64_MAX) + nb::int_(1))) {
    stop = nb::int_(UINT64_MAX);
    endpoint = true;
  }
  const Parameters range(self, start, stop);
  return without_gil([&] {
    return self.integers(range.first(), range.second(), {size, dtype.value_or(int64), endpoint});
  });
}

/// Binds `name(size=None, dtype=None)`.
void bind_draw(nb::class_<Generator>& type, const char* name,
               Array (Generator::*draw)(const random::DrawOptions&) const,
               const char* description) {
  type.def(
      name,
      [draw](const Generator& self, MaybeSize size, MaybeDType dtype) {
        return (self.*draw)({size, dtype});
      },
      "size"_a = nb::none(), "dtype"_a = nb::none(), description);
}

/// Binds `name(first=0.0, second=1.0, size=None, dtype=None)`.
void bind_draw(nb::class_<Generator>& type, const char* name, const char* first, const char* second,
               Array (Generator::*draw)(const ArrayLike&, const ArrayLike&,
                                        const random::DrawOptions&) const,
               const char* description) {
  type.def(
      name,
      [draw](const Generator& self, Data a, Data b, MaybeSize size, MaybeDType dtype) {
        const Parameters given(self, a.object, b.object);
        return without_gil(
            [&] { return (self.*draw)(given.first(), given.second(), {size, dtype}); });
      },
      nb::arg(first) = 0.0, nb::arg(second) = 1.0, "size"_a = nb::none(), "dtype"_a = nb::none(),
      description);
}

void bind_state(nb::class_<Generator>& type) {
  type.def_prop_ro("device", &Generator::device, "Where the draws are made.")
      .def_prop_rw(
          "state", state_of,
          [](const Generator& self, const nb::dict& saved) { self.set_state(to_state(saved)); },
          nb::for_getter(nb::sig("def state(self, /) -> dict[str, int]")),
          nb::for_setter(nb::sig("def state(self, saved: dict[str, int], /) -> None")),
          "The key and the counter. Assign a saved state to repeat the draws that followed it.")
      .def("__getstate__",
           [](const Generator& self) { return nb::make_tuple(state_of(self), self.device()); })
      .def("__setstate__",
           [](Generator& self, const nb::tuple& saved) {
             new (&self)
                 Generator(to_state(nb::cast<nb::dict>(saved[0])), Convert<Device>::from(saved[1]));
           })
      .def("__repr__", [](const Generator& self) {
        return to_object(text("Generator(Philox, device='{}')", to_string(self.device())));
      });
}

}  // namespace

void bind_random(nb::module_ module) {
  nb::class_<Generator> type(
      module, "Generator",
      "A stream of random numbers from `default_rng`, which threads may share.\n\n"
      "A draw fuses with what uses it, and its bits are the same on every device.");
  bind_state(type);
  bind_draw(type, "random", &Generator::random, "Floats from 0 up to but without 1.");
  bind_draw(type, "standard_normal", &Generator::standard_normal,
            "Normal numbers of mean 0 and standard deviation 1.");
  bind_draw(type, "uniform", "low", "high", &Generator::uniform,
            "Floats spread evenly from `low` to `high`.");
  bind_draw(type, "normal", "loc", "scale", &Generator::normal,
            "Normal numbers of mean `loc` and standard deviation `scale`.");
  type.def("integers", draw_integers, "low"_a, "high"_a = nb::none(), "size"_a = nb::none(),
           "dtype"_a = nb::none(), "endpoint"_a = false,
           "Equally likely integers from `low` up to `high`, or from 0 up to `low`.\n\n"
           "The upper end is drawn only with `endpoint`. The default dtype is int64.");
  module.def("default_rng", make_generator, "seed"_a = nb::none(), nb::kw_only(),
             "device"_a = nb::none(),
             nb::sig("def default_rng(seed: typing.SupportsIndex | Generator | None = None, *, "
                     "device: Device | str | None = None) -> Generator"),
             "A Philox generator. With no seed, the system's entropy gives one.\n\n"
             "Given a generator, it gives one that shares its stream.");
}

}  // namespace strida::python
