#pragma once

#include "cpu/region/box.hpp"

// Moves elements of `width` bytes between registers and strided memory.

namespace strida::cpu {

void load_box(std::byte* tile, const std::byte* memory, const Dims& strides, const Box& box,
              int width);
/// For `streams`, see `stream_plane`.
void store_box(std::byte* memory, const Dims& strides, const std::byte* tile, const Box& box,
               int width, bool streams);

/// Writes `first + sum(index[axis] * strides[axis])` for each index of the box.
void write_positions(int64_t* tile, int64_t first, const Dims& strides, const Box& box);

}  // namespace strida::cpu
