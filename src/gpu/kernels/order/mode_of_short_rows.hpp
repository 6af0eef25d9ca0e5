#pragma once

#include "gpu/runtime.hpp"

namespace strida::gpu {

/// Finds the modes without leaving registers and group memory. False if the rows are too long for
/// that, or turn out to hold too many distinct values.
bool mode_of_short_rows(Runtime& runtime, const ModeCall& call);

}  // namespace strida::gpu
