#pragma once

#include "cpu/region/box.hpp"

// The vector loops that move data, compiled once for each element width.

namespace strida::cpu {

/// Copies a 2-d block. `inner` is the axis along which the destination's stride is smallest.
void copy_plane(std::byte* to, const std::byte* from, Move outer, Move inner, int width);

/// The same, but long runs go past the caches, which spares reading the lines that they replace.
/// Other threads see them only after this one calls `finish_streaming`.
void stream_plane(std::byte* to, const std::byte* from, Move outer, Move inner, int width);
void finish_streaming();

/// Writes `count` copies of the element at `value`.
inline void fill_elements(void* to, const void* value, int64_t count, int width) {
  copy_plane(static_cast<std::byte*>(to), static_cast<const std::byte*>(value), {1, 0, 0},
             {count, 0, 1}, width);
}

/// Writes `first[0]`, `second[0]`, `first[1]` and so on, `count` of each.
inline void interleave(std::byte* to, const std::byte* first, const std::byte* second,
                       int64_t count, int width) {
  const int64_t distance = reinterpret_cast<intptr_t>(second) - reinterpret_cast<intptr_t>(first);
  copy_plane(to, first, {count, 1, 2}, {2, distance / width, 1}, width);
}

/// The reverse, into two runs of one block of memory.
inline void deinterleave(std::byte* first, std::byte* second, const std::byte* from, int64_t count,
                         int width) {
  copy_plane(first, from, {2, 1, (second - first) / width}, {count, 2, 1}, width);
}

/// Writes `first`, `first + step` and so on.
void write_sequence(int64_t* to, int64_t first, int64_t step, int64_t count);

}  // namespace strida::cpu
