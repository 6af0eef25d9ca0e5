#pragma once

#include <string>

#include "io/elements.hpp"

namespace strida::io {

/// Reads versions 1 to 3, and checks that the source holds all the elements that it claims.
StoredElements read_npy_header(Source& source, std::optional<DType> raw_dtype);

/// All that comes before elements in C order and this machine's byte order.
std::string npy_header_bytes(DType dtype, const Shape& shape);

}  // namespace strida::io
