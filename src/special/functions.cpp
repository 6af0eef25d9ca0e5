#include "array/map.hpp"
#include "strida/special.hpp"

namespace strida::special {

#define UNARY(name, ...)                   \
  Array name(const Array& x) {             \
    const ArrayLike operand(x);            \
    return apply(Op::name, {&operand, 1}); \
  }
#include "graph/special_table.inc"

}  // namespace strida::special
