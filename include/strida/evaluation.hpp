#pragma once

#include <span>
#include <string>

#include "strida/array.hpp"

namespace strida {

/// Computes the arrays in one plan, so that they share work, and waits for them.
void eval(std::span<const Array> arrays);

template <std::derived_from<Array>... Arrays>
void eval(const Arrays&... arrays) {
  const Array all[] = {arrays...};
  eval(std::span<const Array>(all));
}

/// What `eval` would run: a first line such as "2 kernels on cpu", then each kernel. Runs nothing.
std::string explain(std::span<const Array> arrays);
inline std::string explain(const Array& x) { return explain(std::span(&x, 1)); }

/// Turns fusion on or off for the process. It starts on, unless `STRIDA_FUSE` is 0.
void set_fusion(bool enabled);

}  // namespace strida
