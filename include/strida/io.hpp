#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "strida/array.hpp"

// Files are written at exactly the path given. A save that fails leaves the old file as it was, and
// a malformed file is a ValueError.

namespace strida {

struct LoadOptions {
  std::optional<Device> device = {};
  /// What the elements are where a `.npy` header gives only their size, as NumPy's does for float8.
  std::optional<DType> raw_dtype = {};
};
/// Reads a `.npy` file.
Array load(const std::string& path, const LoadOptions& options = {});

/// Writes a `.npy` file. bfloat16 and float8 go by name, which NumPy reads if it has ml_dtypes.
void save(const std::string& path, const Array& x);

/// Arrays with distinct names, in the order of their file.
struct NamedArrays : std::vector<std::pair<std::string, Array>> {
  using vector::vector;
  /// Throws IndexError if there is none of that name.
  const Array& at(std::string_view name) const;
};

/// Whether the file starts as a `.npz` archive does.
bool is_npz(const std::string& path);
NamedArrays load_npz(const std::string& path, const LoadOptions& options = {});
void savez(const std::string& path, const NamedArrays& arrays);
void savez_compressed(const std::string& path, const NamedArrays& arrays);

using Metadata = std::map<std::string, std::string>;

struct Safetensors {
  NamedArrays arrays;
  Metadata metadata;
};
Safetensors load_safetensors(const std::string& path, const LoadOptions& options = {});
/// The format has every dtype but complex128.
void save_safetensors(const std::string& path, const NamedArrays& arrays,
                      const Metadata& metadata = {});

}  // namespace strida
