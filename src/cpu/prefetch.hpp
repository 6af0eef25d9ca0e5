#pragma once

#include <cstdint>

#include "core/buffer.hpp"

namespace strida::cpu {

inline constexpr int64_t cache_line_bytes = Buffer::alignment;

/// Starts to load the cache line `ahead` bytes after `address`. It need not exist.
inline void prefetch(const void* address, int64_t ahead = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + ahead));
}

inline void prefetch_bytes(const void* address, int64_t bytes, int64_t ahead = 0) {
  for (int64_t done = 0; done < bytes; done += cache_line_bytes) prefetch(address, ahead + done);
}

/// The same into the second-level cache only, which leaves the first to the work at hand.
inline void prefetch_bytes_nearby(const void* address, int64_t bytes, int64_t ahead) {
  for (int64_t done = 0; done < bytes; done += cache_line_bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): as above
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + ahead + done), 0, 2);
  }
}

/// How far ahead of a sequential read to load, so that memory works while a tile is computed on.
inline constexpr int64_t stream_lead_bytes = 2048;

/// Writes one of many interleaved streams, which are more than the hardware follows by itself.
template <class T>
void write_stream(T* place, T value) {
  prefetch(place, cache_line_bytes);
  *place = value;
}

}  // namespace strida::cpu
