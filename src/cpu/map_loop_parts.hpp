#pragma once

#include <array>
#include <cstdint>

#include "cpu/map_loops.hpp"

// What the sources of the map loops share. They are several so that they compile in parallel.

namespace strida::cpu {

MapLoop find_integer_loop(Op op, DType dtype);  ///< For bool too.
MapLoop find_float32_loop(Op op);
MapLoop find_float64_loop(Op op);
MapLoop find_cast_loop(DType from, DType to);
MapLoop find_where_loop(DType dtype);

inline constexpr size_t widest_vector_bytes = 64;

struct LoopShape {
  uint8_t lanes;
  uint8_t result_bytes;
  std::array<uint8_t, 3> operand_bytes;  ///< 0 for one that the loop does not have.
};

/// Does the elements after the last whole vector, by running `loop` on a padded copy of them. So
/// they get the same instructions as the rest, and no loop needs code for its tail.
void finish_tail(void* out, const void* a, const void* b, const void* c, size_t count, MapLoop loop,
                 LoopShape shape);

}  // namespace strida::cpu
