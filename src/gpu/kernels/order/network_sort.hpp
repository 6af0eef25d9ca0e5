#pragma once

#include "gpu/builder/value.hpp"
#include "gpu/runtime.hpp"

// Bitonic sorting networks, for rows that fit a thread's registers or a group's memory.

namespace strida::gpu {

/// Sorts a power of two of keys.
void sort_registers(Values& keys);

/// The longest row that `network_sort` takes.
int64_t network_sort_limit(const Abilities& device, DType dtype);

void network_sort(Runtime& runtime, const SortCall& call);

}  // namespace strida::gpu
