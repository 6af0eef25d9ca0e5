#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "strida/dtype.hpp"

namespace strida {

/// Where an array lives and is computed.
class Device {
 public:
  enum class Kind : uint8_t { cpu, cuda, webgpu };

  constexpr Device() = default;
  constexpr explicit Device(Kind kind, uint8_t index = 0) : kind_(kind), index_(index) {}
  /// "cpu", "cuda", "cuda:1", "webgpu", or "gpu": CUDA, else a WebGPU adapter that is not software.
  Device(std::string_view name);
  Device(const char* name) : Device(std::string_view(name)) {}

  /// What "gpu" names, or the CPU where there is no GPU.
  static Device best();

  constexpr Kind kind() const { return kind_; }
  constexpr int index() const { return index_; }
  friend constexpr bool operator==(Device, Device) = default;

 private:
  Kind kind_ = Kind::cpu;
  uint8_t index_ = 0;
};

/// "cpu", "cuda:0", "webgpu:0".
std::string to_string(Device device);

/// Every device present, the CPU first.
std::vector<Device> devices();

/// The hardware behind a device, such as "NVIDIA H100 80GB HBM3".
std::string device_name(Device device);

/// Whether arrays of this dtype can live there. Only a WebGPU adapter may lack one: float64.
bool supports(Device device, DType dtype);

/// float64, or float32 on a device that lacks it.
DType default_float(Device device);

/// Where arrays are created when no device is named: the CPU, or what `STRIDA_DEVICE` names.
Device default_device();
void set_default_device(Device device);

/// Waits for all work that has been launched on the device.
void synchronize(Device device);

/// Makes the rounding of a float scatter-sum repeat from run to run, as all other results do.
void set_deterministic(bool enabled);

}  // namespace strida
