// The stream behind a generator, and how draws take their places in it.

#include <mutex>
#include <random>

#include "array/map.hpp"
#include "random/places.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida::random {

struct Generator::Stream {
  std::mutex mutex;
  State state;
};

Generator::Generator(State state, Device device)
    : stream_(std::make_shared<Stream>()), device_(device) {
  stream_->state = state;
}

State Generator::state() const {
  const std::lock_guard lock(stream_->mutex);
  return stream_->state;
}

void Generator::set_state(State state) const {
  const std::lock_guard lock(stream_->mutex);
  stream_->state = state;
}

Generator default_rng(std::optional<uint64_t> seed, const GeneratorOptions& options) {
  if (!seed) {
    std::random_device entropy;
    seed = std::uniform_int_distribution<uint64_t>()(entropy);
  }
  return {{.key = *seed}, options.device ? *options.device : default_device()};
}

// `empty` allocates nothing, and checks the shape before the counter moves.
Places::Places(const Generator& generator, const Shape& shape)
    : places_(empty(shape, {bool_, generator.device()})) {
  const Array offsets = reshape(arange(places_.size(), {int64, generator.device()}), shape);
  State start;
  {
    const std::lock_guard lock(generator.stream_->mutex);
    start = generator.stream_->state;
    generator.stream_->state.counter += (static_cast<uint64_t>(offsets.size()) + 1) / 2;
  }
  places_ = offsets + static_cast<int64_t>(2 * start.counter);  // A block has two places.
  key_ = static_cast<int64_t>(start.key);
}

Array Places::bits() const {
  const ArrayLike operands[] = {places_, key_};
  return apply(Op::random_bits, operands);
}

Array Places::up_to(const Array& largest) const {
  const Array first_bits = bits();
  const ArrayLike operands[] = {largest, places_, first_bits};
  return apply(Op::random_up_to, operands);
}

}  // namespace strida::random
