#pragma once

#include <vector>

#include "strida/array.hpp"

namespace strida {

struct Piece {
  Array value;
  Dims origin;  ///< The index of its first element in the whole.
};

/// The array that these boxes, of one dtype and device, tile exactly. There is at least one, and
/// empty ones are ignored. It fuses with both what makes the pieces and what reads the whole.
Array join(const Shape& shape, const std::vector<Piece>& pieces);

}  // namespace strida
