#pragma once

#include <string>

namespace strida::gpu::cuda {

/// One of NVIDIA's shared libraries, opened at run time and never closed.
class Library {
 public:
  /// Looks in the process, on the loader's path, in CUDA toolkits and in pip's `nvidia` folders.
  /// Throws DeviceError if it is in none of them.
  explicit Library(const std::string& file);

  /// Throws DeviceError if the library is too old to have it.
  void* symbol(const char* name) const;

  /// Opens another file from the folder that holds `known_symbol`, if it is there.
  static void open_sibling(void* known_symbol, const std::string& file);

 private:
  std::string file_;
  void* handle_;
};

}  // namespace strida::gpu::cuda

#define STRIDA_QUOTE(name) #name
/// A member that points to a function of `library`. NVIDIA's headers rename functions to their
/// current versions with macros, and the name is quoted after that.
#define STRIDA_IMPORT(function)    \
  decltype(&::function) function = \
      reinterpret_cast<decltype(&::function)>(library.symbol(STRIDA_QUOTE(function)))
