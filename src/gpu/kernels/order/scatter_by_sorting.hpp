#pragma once

#include "gpu/runtime.hpp"

namespace strida::gpu {

/// Serves any scatter without atomics, and rounds the same way on every run.
void scatter_by_sorting(Runtime& runtime, const ScatterCall& call);

}  // namespace strida::gpu
