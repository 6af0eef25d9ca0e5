#pragma once

#include <optional>
#include <string>

#include "strida/array.hpp"

namespace strida {

struct LoadOptions {
  std::optional<Device> device = {};
};
/// Reads a `.npy` file.
Array load(const std::string& path, const LoadOptions& options = {});

/// Writes a `.npy` file at exactly `path`. A save that fails leaves the old file as it was.
void save(const std::string& path, const Array& x);

}  // namespace strida
