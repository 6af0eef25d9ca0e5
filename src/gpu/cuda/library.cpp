#include "gpu/cuda/library.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/settings.hpp"

namespace strida::gpu::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int open_mode = RTLD_LAZY | RTLD_LOCAL;

/// Of the binary that holds this address.
fs::path folder_of(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return {};
  std::error_code ignored;
  return fs::weakly_canonical(info.dli_fname, ignored).parent_path();
}

/// pip puts each library in `nvidia/<package>/lib`, beside the package that strida is part of.
void add_pip_folders(const fs::path& site_packages, std::vector<fs::path>& folders) {
  std::error_code ignored;
  for (const auto& package : fs::directory_iterator(site_packages / "nvidia", ignored)) {
    folders.push_back(package.path() / "lib");
  }
}

std::vector<fs::path> likely_folders() {
  std::vector<fs::path> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const fs::path root = environment(variable); !root.empty()) {
      folders.insert(folders.end(), {root / "lib64", root / "lib"});
    }
  }
  const fs::path own_folder = folder_of(&open_mode);
  add_pip_folders(own_folder.parent_path(), folders);
  add_pip_folders(own_folder.parent_path().parent_path(), folders);
  folders.insert(folders.end(), {"/usr/local/cuda/lib64", "/opt/cuda/lib64"});
  return folders;
}

void* find(const std::string& file) {
  if (void* handle = dlopen(file.c_str(), open_mode)) return handle;
  for (const fs::path& folder : likely_folders()) {
    if (void* handle = dlopen((folder / file).c_str(), open_mode)) return handle;
  }
  fail<DeviceError>(
      "cuda: {} was not found on the loader's path, under CUDA_HOME or /usr/local/cuda, "
      "or among pip's nvidia packages",
      file);
}

}  // namespace

Library::Library(const std::string& file) : file_(file), handle_(find(file)) {}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail<DeviceError>("cuda: {} is too old: it has no {}", file_, name);
  return address;
}

void Library::open_sibling(void* known_symbol, const std::string& file) {
  dlopen((folder_of(known_symbol) / file).c_str(), open_mode);
}

}  // namespace strida::gpu::cuda
