#pragma once

#include "gpu/builder/value.hpp"

namespace strida::gpu {

enum class Atomic : uint8_t { add, min, max, bit_and, bit_or, exchange };

/// Elements of one dtype in a buffer, in group memory or private to a thread. They are read and
/// written as `register_type(dtype)`; a store keeps the low bits of a narrow integer. An index is
/// any integer, and must be in range.
class Memory {
 public:
  DType dtype() const { return dtype_; }

  Value load(Value index) const;
  /// Threads may store neighbouring narrow elements at once, though WebGPU then needs atomics.
  void store(Value index, Value value) const;

  /// `count` elements from `first`, in the widest accesses that fit. `count` is a power of two and
  /// divides `first`. On WebGPU no access to a memory is wider than its narrowest store.
  Values load_vector(Value first, int count) const;
  void store_vector(Value first, const Values& values) const;

  /// Gives the old value. Every device has these on int32 and uint32; for the rest see
  /// `Abilities`. Loads and stores of memory that has atomics see other threads' changes.
  Value atomic(Atomic operation, Value index, Value value) const;
  /// Gives the old value, which equals `expected` exactly when `desired` was stored.
  Value compare_exchange(Value index, Value expected, Value desired) const;

 private:
  friend struct Recorder;
  Memory(int32_t id, DType dtype) : id_(id), dtype_(dtype) {}
  int32_t id_;
  DType dtype_;
};

// Both hold 32- or 64-bit elements, and start with arbitrary contents.
Memory group_array(DType dtype, int count);
Memory thread_array(DType dtype, int count);

/// Read-only elements that are part of the kernel.
Memory constant_table(const std::vector<uint32_t>& words);

}  // namespace strida::gpu
