#pragma once

#include "cpu/region/box.hpp"
#include "graph/region.hpp"

namespace strida::cpu {

/// The indices of a gather over one box.
struct GatherIndices {
  const std::byte* first;
  int width;
  const Dims* strides;  ///< Null when they lie in a register.
};

/// Fills a register from `memory`, which is where the access puts the box's first element.
void gather_box(std::byte* tile, const std::byte* memory, const Access& access,
                const GatherIndices& indices, const Box& box, int width);

}  // namespace strida::cpu
