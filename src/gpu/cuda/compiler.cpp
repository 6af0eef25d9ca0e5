#ifdef STRIDA_HAS_CUDA
#include "gpu/cuda/compiler.hpp"

#include <cuda.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>

#include "core/error.hpp"
#include "gpu/cuda/disk_cache.hpp"
#include "gpu/cuda/library.hpp"
#include "gpu/cuda/printer.hpp"

namespace strida::gpu::cuda {
namespace {

struct Nvrtc {
  Library library{text("libnvrtc.so.{}", CUDA_VERSION / 1000)};
  STRIDA_IMPORT(nvrtcVersion);
  STRIDA_IMPORT(nvrtcGetErrorString);
  STRIDA_IMPORT(nvrtcGetNumSupportedArchs);
  STRIDA_IMPORT(nvrtcGetSupportedArchs);
  STRIDA_IMPORT(nvrtcCreateProgram);
  STRIDA_IMPORT(nvrtcDestroyProgram);
  STRIDA_IMPORT(nvrtcCompileProgram);
  STRIDA_IMPORT(nvrtcGetProgramLogSize);
  STRIDA_IMPORT(nvrtcGetProgramLog);
  STRIDA_IMPORT(nvrtcGetCUBINSize);
  STRIDA_IMPORT(nvrtcGetCUBIN);
  STRIDA_IMPORT(nvrtcGetPTXSize);
  STRIDA_IMPORT(nvrtcGetPTX);
  std::pair<int, int> version;
  std::vector<int> architectures;  ///< Ascending.

  Nvrtc() {
    nvrtcVersion(&version.first, &version.second);
    // NVRTC opens this by name alone, which fails when its folder is not on the loader's path.
    Library::open_sibling(reinterpret_cast<void*>(nvrtcVersion),
                          text("libnvrtc-builtins.so.{}.{}", version.first, version.second));
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    architectures.resize(count);
    nvrtcGetSupportedArchs(architectures.data());
  }
};

const Nvrtc& nvrtc() {
  static const Nvrtc& only = *new Nvrtc;
  return only;
}

/// Machine code where NVRTC knows the device. A newer device gets PTX, which its driver translates.
std::string target_option(int architecture) {
  const std::vector<int>& known = nvrtc().architectures;
  const auto newer = std::ranges::upper_bound(known, architecture);
  if (newer == known.begin()) {
    fail<DeviceError>("cuda: NVRTC {} cannot compile for a device as old as sm_{}",
                      nvrtc().version.first, architecture);
  }
  const int nearest = *std::prev(newer);
  return text("--gpu-architecture={}_{}", nearest == architecture ? "sm" : "compute", nearest);
}

std::vector<std::string> options_for(int architecture) {
  // Without contraction, fused and unfused results are bit-identical.
  std::vector<std::string> options = {target_option(architecture), "--fmad=false",
                                      "--disable-warnings"};
  if (nvrtc().version >= std::pair(12, 4)) options.emplace_back("--minimal");   // compiles sooner
  if (nvrtc().version >= std::pair(12, 9)) options.emplace_back("--no-cache");  // we have our own
  return options;
}

std::string read_output(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                        nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t bytes = 0;
  get_size(program, &bytes);
  std::string output(bytes, '\0');
  if (bytes > 0) get(program, output.data());
  return output;
}

std::string run_compiler(const std::string& name, const std::string& source,
                         const std::vector<std::string>& options) {
  const Nvrtc& api = nvrtc();
  nvrtcProgram program = nullptr;
  nvrtcResult result =
      api.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(
      &program, api.nvrtcDestroyProgram);
  std::vector<const char*> arguments;
  for (const std::string& option : options) arguments.push_back(option.c_str());
  if (result == NVRTC_SUCCESS) {
    result = api.nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
  }
  if (result != NVRTC_SUCCESS) {
    const std::string log =
        read_output(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
    fail<DeviceError>("cuda: compiling kernel {} failed: {}\n{}", name,
                      api.nvrtcGetErrorString(result), log.c_str());
  }
  const std::string machine_code = read_output(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
  return machine_code.empty() ? read_output(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX)
                              : machine_code;
}

}  // namespace

Abilities abilities_of_device(int processors) {
  return {.float64 = true,
          .int64 = true,
          .subgroups = true,
          .ieee_floats = true,
          .math_library = true,
          .float16_casts = true,
          .narrow_stores = true,
          .wide_atomics = true,
          .float_atomics = true,
          .subgroup_size = 32,
          .max_group_size = 1024,
          .group_memory_bytes = 48 << 10,
          .processors = processors,
          .max_buffers = most_buffers,
          .max_binding_bytes = int64_t{1} << 48,
          .max_buffer_bytes = int64_t{1} << 48};
}

std::string compile_image(const Kernel& kernel, int architecture) {
  return run_compiler(kernel.name, print_cuda(kernel), options_for(architecture));
}

std::string cached_image(const Kernel& kernel, int architecture) {
  constexpr int64_t cache_bytes = 512 << 20;
  static DiskCache& cache = *new DiskCache(DiskCache::default_folder(), cache_bytes);
  const std::string source = print_cuda(kernel);
  const std::vector<std::string> options = options_for(architecture);
  std::string key = text("{}nvrtc {}.{}", source, nvrtc().version.first, nvrtc().version.second);
  for (const std::string& option : options) key += ' ' + option;
  if (std::optional<std::string> image = cache.find(key)) return *std::move(image);
  std::string image = run_compiler(kernel.name, source, options);
  cache.store(key, image);
  return image;
}

}  // namespace strida::gpu::cuda
#endif
