#pragma once

#include <cstdint>

namespace strida {

/// Orders a CUDA device's queue with those of other libraries. A stream is a `CUstream`.
class Streams {
 public:
  /// The stream that PyTorch and CuPy use unless they are told otherwise.
  static constexpr uintptr_t legacy_default = 1;

  virtual ~Streams() = default;

  virtual uintptr_t own() const = 0;
  /// What is queued on `later` from now on waits for what `earlier` holds now. The host does not.
  virtual void order(uintptr_t earlier, uintptr_t later) = 0;

  // The host waits, and cannot be interrupted: for our stream, or for those of every library.
  virtual void finish_own() = 0;
  virtual void finish_all() = 0;
};

}  // namespace strida
