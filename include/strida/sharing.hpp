#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "strida/array.hpp"

// Memory that strida and other code both see, on the CPU or CUDA.
//
// While memory is shared, each operation that reads or writes it runs at the call, and writes go
// in place. On CUDA each also takes its turn with the work on the legacy default stream.

namespace strida {

/// Elements laid out by `layout` around the host or device address `data`.
struct SharedMemory {
  void* data = nullptr;
  DType dtype = float64;
  Layout layout = {};
  Device device = {};
  bool read_only = false;
  /// Keeps the memory valid. It may be released on any thread.
  std::shared_ptr<const void> owner = {};
};

}  // namespace strida
