#include "plan/devices.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <mutex>
#include <optional>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "core/settings.hpp"
#include "cpu/kernels.hpp"
#include "gpu/backend.hpp"

namespace strida {
namespace {

using Kind = Device::Kind;
constexpr std::array<std::string_view, 3> kind_names = {"cpu", "cuda", "webgpu"};

int count_of(Kind kind) {
  return kind == Kind::cpu    ? 1
         : kind == Kind::cuda ? gpu::cuda_device_count()
                              : gpu::webgpu_adapter_count();
}

std::optional<Device> best_gpu() {
  if (count_of(Kind::cuda) > 0) return Device(Kind::cuda);
  if (count_of(Kind::webgpu) > 0 && !gpu::webgpu_adapter_is_software(0))
    return Device(Kind::webgpu);
  return {};
}

Device parse(std::string_view name) {
  if (name == "gpu") {
    if (const auto device = best_gpu()) return *device;
    fail<DeviceError>("device \"gpu\": expected CUDA or a hardware WebGPU adapter, found neither");
  }
  const size_t colon = name.find(':');
  const std::string_view digits = colon == std::string_view::npos ? "0" : name.substr(colon + 1);
  uint8_t index = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
  for (const Kind kind : {Kind::cpu, Kind::cuda, Kind::webgpu}) {
    const bool named = name.substr(0, colon) == kind_names[static_cast<int>(kind)];
    if (named && error == std::errc() && end == digits.end()) return Device(kind, index);
  }
  fail<ValueError>(
      R"(device: expected "cpu", "cuda", "cuda:N", "webgpu", "webgpu:N" or "gpu", got "{}")", name);
}

std::atomic<Device>& chosen_default() {
  static std::atomic<Device> device = [] {
    const std::string_view name = environment("STRIDA_DEVICE");
    return name.empty() ? Device() : Device(name);
  }();
  return device;
}

Backend* open(Device device) {
  if (device == Device()) return &cpu::backend();
  if (device.kind() == Kind::cpu) {
    fail<DeviceError>("device {} is not available: there is one CPU", to_string(device));
  }
  const auto open_runtime = device.kind() == Kind::cuda ? gpu::open_cuda : gpu::open_webgpu;
  return gpu::make_backend(open_runtime(device.index())).release();  // arrays may outlive `main`
}

std::atomic<Backend*>& slot_of(Device device) {
  static std::array<std::array<std::atomic<Backend*>, UINT8_MAX + 1>, kind_names.size()> opened;
  return opened[static_cast<int>(device.kind())][device.index()];
}

}  // namespace

Backend& backend_of(Device device) {
  static std::mutex opening;
  std::atomic<Backend*>& backend = slot_of(device);
  if (backend == nullptr) {
    const std::lock_guard lock(opening);
    if (backend == nullptr) backend = open(device);
  }
  return *backend;
}

void install_backend(Device device, std::unique_ptr<Backend> backend) {
  slot_of(device) = backend.release();
}

Device::Device(std::string_view name) : Device(parse(name)) {}

Device Device::best() { return best_gpu().value_or(Device()); }

std::string to_string(Device device) {
  const std::string_view kind = kind_names[static_cast<int>(device.kind())];
  return device == Device() ? std::string(kind) : text("{}:{}", kind, device.index());
}

std::vector<Device> devices() {
  std::vector<Device> present;
  for (const Kind kind : {Kind::cpu, Kind::cuda, Kind::webgpu}) {
    for (int index = 0; index < count_of(kind); ++index) present.emplace_back(kind, index);
  }
  return present;
}

std::string device_name(Device device) { return backend_of(device).name(); }

bool supports(Device device, DType dtype) {
  return part_dtype(dtype) != float64 || backend_of(device).limits().has_float64;
}

DType default_float(Device device) { return supports(device, float64) ? float64 : float32; }

Device default_device() { return chosen_default(); }

void set_default_device(Device device) {
  backend_of(device);
  chosen_default() = device;
}

void synchronize(Device device) {
  if (device != Device()) supervised([&] { backend_of(device).synchronize(); });
}

}  // namespace strida
