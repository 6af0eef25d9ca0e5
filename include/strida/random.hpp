#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "strida/array.hpp"

namespace strida::random {

/// Everything that decides a generator's future draws.
struct State {
  uint64_t key = 0;
  /// Of the next block of Philox, which gives two elements. It repeats after 2^63.
  uint64_t counter = 0;

  friend bool operator==(State, State) = default;
};

struct DrawOptions {
  std::optional<Shape> size = {};   ///< By default that of the parameters, broadcast together.
  std::optional<DType> dtype = {};  ///< By default the device's default float.
};

struct IntegerOptions {
  std::optional<Shape> size = {};
  DType dtype = int64;
  bool endpoint = false;  ///< Whether `high` itself may be drawn.
};

/// A stream of random numbers, with NumPy's methods. Copies of a generator share the stream, and
/// any threads may draw from it.
///
/// Each element is a function (Philox4x32-10) of its place in the stream. So a draw is an
/// elementwise function that fuses with its consumers, and its bits do not depend on the device or
/// the threads.
class Generator {
 public:
  Generator(State state, Device device);

  Device device() const { return device_; }
  State state() const;
  void set_state(State state) const;

  /// Floats from 0 up to but without 1.
  Array random(const DrawOptions& options = {}) const;
  /// `low + (high - low) * random()`, which may round to `high`.
  Array uniform(const ArrayLike& low, const ArrayLike& high, const DrawOptions& options = {}) const;

  Array standard_normal(const DrawOptions& options = {}) const;
  Array normal(const ArrayLike& loc, const ArrayLike& scale, const DrawOptions& options = {}) const;

  /// Integers or bools from `low` up to `high`, each exactly as likely as any other.
  Array integers(const ArrayLike& low, const ArrayLike& high,
                 const IntegerOptions& options = {}) const;

 private:
  friend struct Places;
  struct Stream;

  std::shared_ptr<Stream> stream_;
  Device device_;
};

struct GeneratorOptions {
  std::optional<Device> device = {};
};
/// With no seed, the system's entropy gives one.
Generator default_rng(std::optional<uint64_t> seed = {}, const GeneratorOptions& options = {});

}  // namespace strida::random
