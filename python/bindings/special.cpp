#include "strida/special.hpp"

#include "exchange.hpp"

namespace strida::python {

void bind_special(nb::module_ module) {
#define UNARY(name, domain, result, cost, description) \
  module.def(                                          \
      #name, [](Data x) { return special::name(to_array(x.object, {})); }, "x"_a, description);
#include "graph/special_table.inc"
}

}  // namespace strida::python
