#pragma once

#include "strida/random.hpp"

namespace strida::random {

/// The places in a generator's stream that one draw has taken, one for each of its elements.
struct Places {
  Places(const Generator& generator, const Shape& shape);

  /// For each place 64 random bits, as int64.
  Array bits() const;
  /// For each place an integer from 0 to `largest`. Both are int64, but taken as unsigned.
  Array up_to(const Array& largest) const;

 private:
  Array places_;
  int64_t key_ = 0;
};

}  // namespace strida::random
