#pragma once

#include "gpu/kernels/order/cells.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {

struct Contribution {
  Value bin, value;
  Value counts = true;  ///< False: it is left out.
};

/// `size` contributions, each made from what `load` gives for its index.
struct Contributions {
  int64_t size;
  Load load;
  std::function<Contribution(Value index, const Values& loaded)> make;
};

/// Runs the launch, which folds each contribution into one of the `bins` cells of `totals`.
///
/// A group first gathers what it can in its own memory: every bin when they are few, or else the
/// bins it meets first, which are likely the common ones. So no input makes many threads contend.
void accumulate(Runtime& runtime, Launch& launch, Fold fold, Buffer& totals, int64_t bins,
                const Contributions& contributions);

/// The same, into new cells.
BufferRef accumulate(Runtime& runtime, Launch& launch, Fold fold, int64_t bins,
                     const Contributions& contributions);

}  // namespace strida::gpu
