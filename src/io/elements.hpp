#pragma once

#include <optional>
#include <string_view>

#include "array/handle.hpp"
#include "io/source.hpp"
#include "strida/io.hpp"

// What the file formats have in common: dense elements, and names for arrays.

namespace strida::io {

/// What a header says of an array's elements.
struct StoredElements {
  DType dtype = float64;
  Shape shape;
  bool swapped = false;  ///< The byte order is not this machine's.
  bool fortran_order = false;
  int64_t offset = 0;

  /// None if that overflows.
  std::optional<int64_t> bytes() const;
};

/// The caller has checked that the source holds them all.
Array read_elements(Source& source, const StoredElements& stored, const LoadOptions& options);

/// An array's elements on the host in C order, copied only if they are not so already.
class HostElements {
 public:
  explicit HostElements(const Array& x);

  std::string_view bytes() const;

 private:
  Array dense_;
  NodeRef node_;
};

uint64_t from_little_endian(std::string_view bytes);
std::string to_little_endian(uint64_t value, int bytes);

void require_distinct_names(std::string_view function, const NamedArrays& arrays);

}  // namespace strida::io
