#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <vector>

#include "core/layout.hpp"
#include "gpu/backend.hpp"
#include "gpu/launch.hpp"
#include "strida/error.hpp"

namespace strida::gpu::testing {

/// The first WebGPU adapter with these abilities masked off. Each is opened once.
inline Runtime& adapter_without(const std::string& abilities) {
  static auto& opened = *new std::map<std::string, std::unique_ptr<Runtime>>;
  std::unique_ptr<Runtime>& runtime = opened[abilities];
  if (!runtime) {
    setenv("STRIDA_WEBGPU_DISABLE", abilities.c_str(), /*replace=*/1);
    runtime = open_webgpu(0);
    unsetenv("STRIDA_WEBGPU_DISABLE");
  }
  return *runtime;
}

/// Runs a test on WebGPU with all of its abilities and with none, and on CUDA where it is present.
class OnEachRuntime : public ::testing::TestWithParam<std::string> {
 public:
  static std::vector<std::string> names() {
    std::vector<std::string> present;
    if (webgpu_adapter_count() > 0) present = {"webgpu", "bare_webgpu"};
    if (cuda_device_count() > 0) present.emplace_back("cuda");
    return present;
  }

 protected:
  static Runtime& runtime() {
    if (GetParam() != "cuda") return adapter_without(GetParam() == "webgpu" ? "" : "all");
    static Runtime& cuda = *open_cuda(0).release();
    return cuda;
  }

  template <class T>
  static BufferRef put(const std::vector<T>& elements) {
    const BufferRef buffer = runtime().allocate(elements.size() * sizeof(T));
    runtime().upload(*buffer, elements.data(), buffer->bytes());
    return buffer;
  }

  template <class T>
  static std::vector<T> get(const BufferRef& buffer) {
    std::vector<T> elements(buffer->bytes() / sizeof(T));
    runtime().download(*buffer, 0, elements.data(), buffer->bytes());
    return elements;
  }
};

}  // namespace strida::gpu::testing

#define STRIDA_TEST_ON_EACH_RUNTIME(Suite)                                  \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite);                     \
  INSTANTIATE_TEST_SUITE_P(Gpu, Suite, ::testing::ValuesIn(Suite::names()), \
                           [](const auto& named) { return named.param; })
