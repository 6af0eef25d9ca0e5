#include "gpu/webgpu/pipeline.hpp"

#include "core/error.hpp"
#include "gpu/webgpu/printer.hpp"

namespace strida::gpu::webgpu {
namespace {

WGPUBindGroupLayout make_binding_layout(WGPUDevice device, const Kernel& kernel,
                                        bool pushes_scalars) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&](WGPUBufferBindingType type) {
    entries.push_back({.binding = static_cast<uint32_t>(entries.size()),
                       .visibility = WGPUShaderStage_Compute,
                       .buffer = {.type = type}});
  };
  for (const Storage& storage : kernel.storages) {
    if (storage.space == Storage::Space::input) add(WGPUBufferBindingType_ReadOnlyStorage);
    if (storage.space == Storage::Space::output) add(WGPUBufferBindingType_Storage);
  }
  if (!pushes_scalars) add(WGPUBufferBindingType_Uniform);
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(),
                                                 .entries = entries.data()};
  return wgpuDeviceCreateBindGroupLayout(device, &descriptor);
}

WGPUPipelineLayout make_layout(WGPUDevice device, WGPUBindGroupLayout bindings,
                               uint32_t pushed_bytes) {
  const WGPUPushConstantRange range{
      .stages = WGPUShaderStage_Compute, .start = 0, .end = pushed_bytes};
  const WGPUPipelineLayoutExtras extras{
      .chain = {.sType = WGPUSType(WGPUSType_PipelineLayoutExtras)},
      .pushConstantRangeCount = 1,
      .pushConstantRanges = &range};
  const WGPUPipelineLayoutDescriptor descriptor{
      .nextInChain = pushed_bytes > 0 ? &extras.chain : nullptr,
      .bindGroupLayoutCount = 1,
      .bindGroupLayouts = &bindings};
  return wgpuDeviceCreatePipelineLayout(device, &descriptor);
}

WGPUShaderModule make_module(WGPUDevice device, const std::string& source) {
  const WGPUShaderSourceWGSL wgsl{.chain = {.sType = WGPUSType_ShaderSourceWGSL},
                                  .code = view_of(source)};
  const WGPUShaderModuleDescriptor descriptor{.nextInChain = &wgsl.chain};
  return wgpuDeviceCreateShaderModule(device, &descriptor);
}

}  // namespace

Pipeline::Pipeline(const Context& context, const Kernel& kernel)
    : pushes_scalars(kernel.scalar_words * word_bytes <= context.push_constant_bytes) {
  const std::string action = text("compiling kernel {}", kernel.name);
  context.check(action);
  WGPUDevice device = context.device();
  const Owned<WGPUShaderModule, wgpuShaderModuleRelease> shader(
      make_module(device, print_wgsl(kernel, pushes_scalars)));
  bindings.reset(make_binding_layout(device, kernel, pushes_scalars));
  const Owned<WGPUPipelineLayout, wgpuPipelineLayoutRelease> layout(
      make_layout(device, bindings.get(), pushes_scalars ? kernel.scalar_words * word_bytes : 0));
  context.check(action);
  const WGPUComputePipelineDescriptor descriptor{
      .layout = layout.get(), .compute = {.module = shader.get(), .entryPoint = view_of("main")}};
  handle.reset(wgpuDeviceCreateComputePipeline(device, &descriptor));
  context.check(action);
}

}  // namespace strida::gpu::webgpu
