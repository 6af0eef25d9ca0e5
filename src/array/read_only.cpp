#include "array/read_only.hpp"

#include "array/handle.hpp"
#include "strida/manipulation.hpp"

namespace strida {

Array read_only_copy(const Array& x) {
  Array result = copy(x);
  Handle::cell(result).read_only = true;
  return result;
}

}  // namespace strida
