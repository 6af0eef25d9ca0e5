#pragma once

#include "gpu/kernels/order/keys.hpp"

namespace strida::gpu {

/// Sorts each row ascending, when the keys' range is already known.
void sort_in_range(Runtime& runtime, const Rows& input, const KeyRange& range, Buffer& output);

}  // namespace strida::gpu
