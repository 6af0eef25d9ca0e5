#pragma once

#include <optional>

#include "strida/sharing.hpp"

// DLPack's structs, which <dlpack/dlpack.h> defines. The second is from before version 1.0, and
// cannot say that memory is read-only.
struct DLManagedTensorVersioned;
struct DLManagedTensor;

namespace strida {

/// DLPack's `DLDevice`.
struct DLPackDevice {
  int type = 0;
  int index = 0;
};
DLPackDevice to_dlpack(Device device);
/// Pinned host memory is on the CPU, and managed memory on CUDA. None for any other vendor's.
std::optional<Device> from_dlpack(DLPackDevice device);

struct DLPackOptions {
  /// As in `ShareOptions`.
  std::optional<Stream> stream = {};
  /// Where the consumer wants the elements; by default where they are.
  std::optional<Device> device = {};
  /// Always, never, or (the default) only when the memory cannot be shared.
  std::optional<bool> copy = {};
};

/// Lends the memory of `x` until the tensor's deleter is called.
DLManagedTensorVersioned* to_dlpack(const Array& x, const DLPackOptions& options = {});
DLManagedTensor* to_legacy_dlpack(const Array& x, const DLPackOptions& options = {});

struct FromDLPackOptions {
  std::optional<Stream> stream = {};
  /// Always, never, or (the default) only for elements that are not aligned.
  std::optional<bool> copy = {};
};

/// An array over the tensor's memory. It takes the tensor over, even if it throws.
Array from_dlpack(DLManagedTensorVersioned* tensor, const FromDLPackOptions& options = {});
Array from_dlpack(DLManagedTensor* tensor, const FromDLPackOptions& options = {});

/// Calls the deleter of a tensor that nobody has taken over.
void discard(DLManagedTensorVersioned* tensor);
void discard(DLManagedTensor* tensor);

}  // namespace strida
