#pragma once

#include <span>

#include "gpu/runtime.hpp"

// The kernels that run a region, or a block of one, that fits the device's bindings.

namespace strida::gpu {

/// Element by element, in the order of the stores.
void launch_map(Runtime& runtime, const Region& block);

/// Through tiles in group memory, if a load runs across the stores; else it gives false.
bool try_launch_transpose(Runtime& runtime, const Region& block);

/// The blocks have the same rows, and together make up their whole length.
void launch_reduction(Runtime& runtime, std::span<const Region> blocks);

/// About how much scratch `launch_reduction` binds for so many blocks of this shape.
int64_t reduction_scratch_bytes(const Abilities& abilities, const Region& block,
                                int64_t block_count);

}  // namespace strida::gpu
