#pragma once

#include <string>

#include "gpu/builder/kernel.hpp"

namespace strida::gpu::webgpu {

/// The entry point is `main`. Its grid may have two axes, and more groups than were asked for. The
/// scalars are push constants, or else a uniform buffer bound after the kernel's own.
std::string print_wgsl(const Kernel& kernel, bool push_constants);

}  // namespace strida::gpu::webgpu
