#pragma once

#include "strida/array.hpp"

namespace strida {

/// A copy that refuses writes, as do all its views.
Array read_only_copy(const Array& x);

}  // namespace strida
