#pragma once

#include <memory>

#include "gpu/cuda/driver.hpp"
#include "graph/backend.hpp"

namespace strida::gpu::cuda {

/// cuBLASLt on one device, whose context must be current. Thread-safe.
class Blas {
 public:
  /// Null where the library is not installed.
  static std::unique_ptr<Blas> open(CUstream stream, Allocator& allocator);
  virtual ~Blas() = default;

  /// False if the library has no algorithm for these operands.
  virtual bool matmul(const MatmulCall& call) = 0;
};

}  // namespace strida::gpu::cuda
