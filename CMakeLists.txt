cmake_minimum_required(VERSION 3.28)
project(strida VERSION 0.1.0 LANGUAGES CXX)

option(STRIDA_PYTHON "Build the Python module" OFF)
option(STRIDA_DEVELOP "Build the tests, examples and benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(warnings -Wall -Wextra -Wno-psabi -Wno-missing-field-initializers)

find_package(hwy 1.4 CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_library(WGPU_LIBRARY wgpu_native REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
# Static and hidden: OpenBLAS's thread count is global, and NumPy may share the dynamic library.
find_library(OPENBLAS_LIBRARY libopenblas.a REQUIRED)
find_path(DEPENDENCY_INCLUDE_DIR wgpu.h REQUIRED)
# Headers only: the driver and NVIDIA's libraries are opened at first use.
find_path(CUDA_INCLUDE_DIR nvrtc.h
          HINTS ${DEPENDENCY_INCLUDE_DIR}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include
          PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(strida SHARED ${sources})
add_library(strida::strida ALIAS strida)
target_compile_features(strida PUBLIC cxx_std_20)
target_include_directories(strida
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE src)
target_include_directories(strida SYSTEM PRIVATE ${DEPENDENCY_INCLUDE_DIR})
if(CUDA_INCLUDE_DIR)
  target_include_directories(strida SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
  target_compile_definitions(strida PRIVATE STRIDA_HAS_CUDA)
endif()
# No contraction, so that fused and unfused results are bit-identical.
target_compile_options(strida PRIVATE ${warnings}
                       -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
# A baseline, AVX2, AVX-512 and NEON only.
target_compile_definitions(strida PRIVATE
  "HWY_DISABLED_TARGETS=~(HWY_SSE2|HWY_AVX2|HWY_AVX3|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR)")
target_link_libraries(strida PRIVATE hwy::hwy hwy::hwy_contrib TBB::tbb ${ZIP_LIBRARY}
                      ${WGPU_LIBRARY} ${OPENBLAS_LIBRARY} ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
target_link_options(strida PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
# A linker with its own sysroot does not follow the library to its dependencies.
target_link_options(strida INTERFACE LINKER:--allow-shlib-undefined)

include(cmake/install.cmake)

if(STRIDA_PYTHON)
  add_subdirectory(python)
endif()
if(STRIDA_DEVELOP)
  # Built on request, so that a change to the library reaches Python quickly.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_subdirectory(tests/cpp EXCLUDE_FROM_ALL)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
