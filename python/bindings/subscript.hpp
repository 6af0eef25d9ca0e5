#pragma once

#include "exchange.hpp"

namespace strida::python {

/// `x[key]` and `x[key] = value`.
Array get_by_key(const Array& x, nb::handle key);
void set_by_key(const Array& x, nb::handle key, nb::handle value);

/// One of our arrays, or host data on the device of `x`. An empty list counts as integers.
Array indices_into(const Array& x, nb::handle indices);

/// Host data takes the target's dtype on the way, so the device need not support its own.
Array values_for(const Array& target, nb::handle values);

}  // namespace strida::python
