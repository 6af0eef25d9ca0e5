name: strida
channels:
  - conda-forge
dependencies:
  # toolchain
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake>=3.28
  - ninja
  - ccache
  - python=3.12
  - pip
  # libraries
  - libhwy=1.4
  - tbb-devel=2023
  - openblas=0.3.34
  - libopenblas=*=*pthreads*
  - wgpu-native=27
  - webgpu-headers
  - libboost-headers
  - libzip
  - nlohmann_json
  - dlpack
  # a software adapter, so the GPU kernels are tested without a GPU
  - mesa-lavapipe
  - libvulkan-loader
  # CUDA's headers, and NVRTC to compile the generated kernels without a GPU
  - cuda-version=13
  - cuda-nvrtc-dev
  - cuda-cudart-dev
  - cuda-crt-dev_linux-64
  - libcublas-dev
  # Python module and wheel
  - nanobind=2.12
  - scikit-build-core
  - auditwheel
  - patchelf
  # tests and linters
  - gtest
  - benchmark
  - pytest
  - pytest-xdist
  - hypothesis
  - numpy
  - scipy
  - mpmath
  - scikit-learn
  - array-api-compat
  - ml_dtypes
  - safetensors
  - clang-format=22
  - clang-tools=22
  # the built-in headers that clang-tidy parses with
  - clang-22
  - ruff
  - mypy
