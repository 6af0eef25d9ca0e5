#pragma once

#include <optional>

#include "gpu/kernels/order/keys.hpp"

namespace strida::gpu {

/// The distinct elements, ascending, found with a hash table of `slots` words. Gives up early, with
/// nothing, once they would crowd it.
std::optional<Distinct> find_distinct_by_hashing(Runtime& runtime, const Rows& input,
                                                 const KeyRange& range, int64_t slots);

}  // namespace strida::gpu
