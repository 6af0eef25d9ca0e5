#pragma once

#include <string>

#include "gpu/builder/kernel.hpp"

namespace strida::gpu::cuda {

/// The entry point takes a pointer for each buffer, then all the scalar words as one struct.
std::string print_cuda(const Kernel& kernel);

/// As profilers show it.
std::string entry_point(const Kernel& kernel);

}  // namespace strida::gpu::cuda
