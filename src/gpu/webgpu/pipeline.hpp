#pragma once

#include "gpu/builder/kernel.hpp"
#include "gpu/runtime.hpp"
#include "gpu/webgpu/context.hpp"

namespace strida::gpu::webgpu {

struct Pipeline final : CompiledKernel {
  Pipeline(const Context& context, const Kernel& kernel);

  bool pushes_scalars;
  Owned<WGPUBindGroupLayout, wgpuBindGroupLayoutRelease> bindings;
  Owned<WGPUComputePipeline, wgpuComputePipelineRelease> handle;
};

}  // namespace strida::gpu::webgpu
