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

/// A `cudaStream_t` as an integer.
using Stream = uintptr_t;

struct ShareOptions {
  /// On CUDA, the stream on which the other side works. Whoever receives the memory waits, on the
  /// device, for what the giver has queued so far.
  std::optional<Stream> stream = {};
};

/// An array over foreign memory, with no copy. The owner is released with the last view, once the
/// device is done with the memory. The address must be a multiple of the element's size, and each
/// bool the byte 0 or 1.
Array from_shared(SharedMemory memory, const ShareOptions& options = {});

/// A 1-d array over host elements, which must outlive it unless `owner` keeps them. It refuses
/// writes if they are const.
template <class T, size_t extent>
  requires AnyElement<std::remove_const_t<T>>
Array from_shared(std::span<T, extent> elements, std::shared_ptr<const void> owner = {}) {
  using Mutable = std::remove_const_t<T>;
  const Layout layout{{static_cast<int64_t>(elements.size())}, {1}};
  return from_shared({const_cast<Mutable*>(elements.data()), dtype_of<Mutable>, layout, Device(),
                      std::is_const_v<T>, std::move(owner)});
}

/// Computes `x` and lends its memory, until the last copy of the result's `owner` goes. `data` is
/// the first element. Calls made before the loan keep the values that they saw.
SharedMemory share(const Array& x, const ShareOptions& options = {});

/// Whether the memory behind `x` is foreign, or on loan.
bool is_shared(const Array& x);

/// Whether `x` refuses writes: its memory is read-only, or it is a broadcast view.
bool is_read_only(const Array& x);

/// The stream on which strida queues all its work for a CUDA device.
Stream stream_of(Device device);

}  // namespace strida
