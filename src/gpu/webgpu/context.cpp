#include "gpu/webgpu/context.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/settings.hpp"
#include "gpu/backend.hpp"

namespace strida::gpu::webgpu {
namespace {

std::string to_string(WGPUStringView view) {
  if (view.data == nullptr) return "";
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

struct Adapter {
  WGPUAdapter handle;
  std::string name;
  WGPUAdapterType type;  ///< Discrete, integrated, software or unknown.
  uint32_t vendor;

  bool is_software() const { return type == WGPUAdapterType_CPU; }
};

Adapter describe(WGPUAdapter handle) {
  WGPUAdapterInfo info{};
  wgpuAdapterGetInfo(handle, &info);
  Adapter adapter{handle, to_string(info.device), info.adapterType, info.vendorID};
  wgpuAdapterInfoFreeMembers(info);
  return adapter;
}

struct Instance {
  ForkGuard fork_guard;
  WGPUInstance handle;
  std::vector<Adapter> adapters;

  Instance() {
    // OpenGL is left out: it has too few abilities, and probing it prints warnings.
    const WGPUInstanceExtras extras{.chain = {.sType = WGPUSType(WGPUSType_InstanceExtras)},
                                    .backends = WGPUInstanceBackend_Primary,
                                    .flags = WGPUInstanceFlag_DiscardHalLabels};
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    handle = wgpuCreateInstance(&descriptor);
    if (handle == nullptr) return;
    std::vector<WGPUAdapter> handles(wgpuInstanceEnumerateAdapters(handle, nullptr, nullptr));
    if (!handles.empty()) wgpuInstanceEnumerateAdapters(handle, nullptr, handles.data());
    for (WGPUAdapter adapter : handles) adapters.push_back(describe(adapter));
    std::ranges::stable_sort(adapters, {}, [](const Adapter& adapter) {
      return std::pair(adapter.is_software(), adapter.type);
    });
  }
};

/// Never destroyed: at exit the driver may be gone first.
const Instance& instance() {
  static const Instance& only = *new Instance;
  return only;
}

const Adapter& adapter_at(int index) {
  const std::vector<Adapter>& adapters = instance().adapters;
  if (index < 0 || index >= std::ssize(adapters)) {
    fail<DeviceError>("device webgpu:{} is not available: {} adapters were found{}", index,
                      adapters.size(),
                      adapters.empty() ? " (a Vulkan loader and driver are needed)" : "");
  }
  return adapters[index];
}

bool is_disabled(std::string_view ability) {
  const std::string listed = text(",{},", environment("STRIDA_WEBGPU_DISABLE"));
  return listed.find(",all,") != std::string::npos ||
         listed.find(text(",{},", ability)) != std::string::npos;
}

int64_t binding_limit_from_environment() {
  const std::string_view setting = environment("STRIDA_WEBGPU_MAX_BINDING");
  int64_t bytes = INT64_MAX;
  std::from_chars(setting.data(), setting.data() + setting.size(), bytes);
  return bytes;
}

/// Other vendors pick a width for each kernel.
bool has_subgroups_of_32(const Adapter& adapter) {
  constexpr uint32_t nvidia = 0x10DE, apple = 0x106B;
  return adapter.vendor == nvidia || adapter.vendor == apple;
}

/// WebGPU does not tell.
int guess_processors(const Adapter& adapter) {
  constexpr int discrete = 128, integrated = 16;
  if (adapter.is_software())
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return adapter.type == WGPUAdapterType_DiscreteGPU ? discrete : integrated;
}

Abilities abilities_within(const WGPULimits& limits, const Adapter& adapter) {
  constexpr uint32_t most_threads = 1024, most_buffers = 64;
  Abilities abilities;  // starts with the standard's default limits
  if (!is_disabled("all")) {
    abilities.max_group_size = static_cast<int>(std::min(
        {limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX, most_threads}));
    abilities.group_memory_bytes = static_cast<int>(limits.maxComputeWorkgroupStorageSize);
    abilities.max_buffers =
        static_cast<int>(std::min(limits.maxStorageBuffersPerShaderStage, most_buffers));
  }
  abilities.software = adapter.is_software();
  abilities.processors = guess_processors(adapter);
  abilities.max_buffer_bytes =
      static_cast<int64_t>(std::min<uint64_t>(limits.maxBufferSize, INT64_MAX / 4));
  const int64_t binding_bytes =
      std::min({static_cast<int64_t>(limits.maxStorageBufferBindingSize),
                abilities.max_buffer_bytes, binding_limit_from_environment()});
  abilities.max_binding_bytes = std::max<int64_t>(binding_bytes / abilities.binding_alignment, 1) *
                                abilities.binding_alignment;
  return abilities;
}

/// wgpu calls back on the thread whose call failed, which makes this an error scope for each
/// thread.
thread_local std::optional<std::string> first_error;

void note_error(const WGPUDevice* /*device*/, WGPUErrorType /*type*/, WGPUStringView message,
                void* /*unused*/, void* /*unused*/) {
  if (!first_error) first_error = to_string(message);
}

void note_loss(const WGPUDevice* /*device*/, WGPUDeviceLostReason /*reason*/,
               WGPUStringView /*message*/, void* lost, void* /*unused*/) {
  *static_cast<std::atomic<bool>*>(lost) = true;
}

void receive_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                    void* result, void* /*unused*/) {
  if (status != WGPURequestDeviceStatus_Success) first_error = to_string(message);
  *static_cast<WGPUDevice*>(result) = device;
}

}  // namespace

bool in_forked_child() { return instance().fork_guard.in_child(); }

Context::Context(int adapter_index) {
  const Adapter& adapter = adapter_at(adapter_index);
  check("opening the adapter");
  WGPUNativeLimits native_limits{.chain = {.sType = WGPUSType(WGPUSType_NativeLimits)}};
  WGPULimits limits{.nextInChain = &native_limits.chain};
  wgpuAdapterGetLimits(adapter.handle, &limits);
  name = adapter.name;
  abilities = abilities_within(limits, adapter);
  max_groups_per_axis = limits.maxComputeWorkgroupsPerDimension;

  std::vector<WGPUFeatureName> features;
  const auto enable = [&](WGPUNativeFeature native_feature, std::string_view ability) {
    const auto feature = static_cast<WGPUFeatureName>(native_feature);
    if (is_disabled(ability) || wgpuAdapterHasFeature(adapter.handle, feature) == 0) return false;
    features.push_back(feature);
    return true;
  };
  abilities.int64 = enable(WGPUNativeFeature_ShaderInt64, "int64");
  // The bits of an f64 can only be reached through a 64-bit integer.
  abilities.float64 = abilities.int64 && enable(WGPUNativeFeature_ShaderF64, "float64");
  abilities.subgroups = (has_subgroups_of_32(adapter) || adapter.is_software()) &&
                        enable(WGPUNativeFeature_Subgroup, "subgroups") &&
                        enable(WGPUNativeFeature_SubgroupBarrier, "subgroups");
  if (enable(WGPUNativeFeature_PushConstants, "push_constants")) {
    push_constant_bytes = static_cast<int>(native_limits.maxPushConstantSize);
  }

  const WGPUDeviceDescriptor descriptor{
      .requiredFeatureCount = features.size(),
      .requiredFeatures = features.data(),
      .requiredLimits = &limits,
      .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                 .callback = note_loss,
                                 .userdata1 = &lost_},
      .uncapturedErrorCallbackInfo = {.callback = note_error}};
  WGPUDevice device = nullptr;  // wgpu answers before it returns
  wgpuAdapterRequestDevice(adapter.handle, &descriptor,
                           {.mode = WGPUCallbackMode_AllowSpontaneous,
                            .callback = receive_device,
                            .userdata1 = &device});
  device_.reset(device);
  check("opening the adapter");
}

OwnedBuffer Context::try_make_buffer(int64_t bytes, WGPUBufferUsage usage) const {
  check("allocating");
  const WGPUBufferDescriptor descriptor{.usage = usage, .size = static_cast<uint64_t>(bytes)};
  OwnedBuffer buffer(wgpuDeviceCreateBuffer(device(), &descriptor));
  if (std::exchange(first_error, std::nullopt)) buffer.reset();
  check("allocating");
  return buffer;
}

void Context::check(std::string_view action) const {
  instance().fork_guard.check("webgpu");
  if (first_error) {
    fail<DeviceError>("webgpu: {} failed: {}", action, *std::exchange(first_error, std::nullopt));
  }
  if (lost_) fail<DeviceError>("webgpu: {} failed: the device has been lost", action);
}

void Context::check_or_abandon(std::string_view action) {
  if (first_error) lost_ = true;
  check(action);
}

}  // namespace strida::gpu::webgpu

namespace strida::gpu {

int webgpu_adapter_count() { return static_cast<int>(webgpu::instance().adapters.size()); }

bool webgpu_adapter_is_software(int index) { return webgpu::adapter_at(index).is_software(); }

}  // namespace strida::gpu
