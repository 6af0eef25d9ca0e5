#pragma once

#include <cstdint>

namespace strida::gpu {

/// What a device can do. Kernels ask for an ability, never for a kind of device.
struct Abilities {
  bool float64 = false;
  bool int64 = false;          ///< Native; without it the builder uses pairs of words.
  bool subgroups = false;      ///< Native; without them the builder emulates them.
  bool ieee_floats = false;    ///< NaN compares, and `/`, `sqrt` and `fma` round, as in IEEE 754.
  bool math_library = false;   ///< `call_math_library` works, and is accurate over the whole range.
  bool float16_casts = false;  ///< `to_float16` and `from_float16` work.
  bool narrow_stores = false;  ///< A lone 8- or 16-bit store needs no atomics.
  bool wide_atomics = false;   ///< Every atomic on int64 and uint64.
  bool float_atomics = false;  ///< `Atomic::add` on float32 and float64.
  bool software = false;       ///< The device is the CPU in disguise.

  int subgroup_size = 32;
  int max_group_size = 256;
  int group_memory_bytes = 16384;  ///< Left for a kernel's own arrays.
  int processors = 1;              ///< Multiprocessors, or a guess; grids are sized by it.
  int max_buffers = 8;             ///< In one kernel.
  int64_t max_binding_bytes = 0;
  int64_t binding_alignment = 256;  ///< Of a binding's first byte.
  int64_t max_buffer_bytes = 0;
};

}  // namespace strida::gpu
