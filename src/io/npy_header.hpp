#pragma once

#include <string>

#include "io/file.hpp"
#include "strida/dims.hpp"
#include "strida/dtype.hpp"

namespace strida::io {

/// What a `.npy` file says of its elements.
struct NpyHeader {
  DType dtype = float64;
  Shape shape;
  bool swapped = false;  ///< The byte order is not this machine's.
  bool fortran_order = false;
  int64_t data_offset = 0;
};

/// Reads versions 1 to 3, and checks that the file holds all the elements that it claims.
NpyHeader read_npy_header(const InputFile& file);

/// All that comes before elements in C order and this machine's byte order.
std::string npy_header_bytes(DType dtype, const Shape& shape);

}  // namespace strida::io
