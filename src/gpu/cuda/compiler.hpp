#pragma once

#include <string>

#include "gpu/builder/abilities.hpp"
#include "gpu/builder/kernel.hpp"

// NVRTC. It needs no GPU and no driver.

namespace strida::gpu::cuda {

constexpr int most_buffers = 64;

/// Those of every CUDA device that strida runs on.
Abilities abilities_of_device(int processors);

/// An image for the driver to load. `architecture` is 90 for compute capability 9.0.
std::string compile_image(const Kernel& kernel, int architecture);

/// The same, through the disk cache.
std::string cached_image(const Kernel& kernel, int architecture);

}  // namespace strida::gpu::cuda
