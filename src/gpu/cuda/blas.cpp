#ifdef STRIDA_HAS_CUDA
#include "gpu/cuda/blas.hpp"

#include <cublasLt.h>

#include <algorithm>
#include <bit>

#include "core/bounded_cache.hpp"
#include "core/error.hpp"
#include "core/layout.hpp"

// cuBLAS is column-major, where our output is its own transpose. So it is asked for right' @ left'.

namespace strida::gpu::cuda {
namespace {

constexpr size_t workspace_bytes = 32 << 20;
/// Some algorithms put the batch on a grid axis, which holds 65,535. A power of two keeps the parts
/// of a longer batch as aligned as the whole.
constexpr int64_t longest_batch = 32768;

struct CublasLt {
  Library library{text("libcublasLt.so.{}", CUBLAS_VER_MAJOR)};
  STRIDA_IMPORT(cublasLtCreate);
  STRIDA_IMPORT(cublasLtMatmulDescCreate);
  STRIDA_IMPORT(cublasLtMatmulDescDestroy);
  STRIDA_IMPORT(cublasLtMatmulDescSetAttribute);
  STRIDA_IMPORT(cublasLtMatrixLayoutCreate);
  STRIDA_IMPORT(cublasLtMatrixLayoutDestroy);
  STRIDA_IMPORT(cublasLtMatrixLayoutSetAttribute);
  STRIDA_IMPORT(cublasLtMatmulPreferenceCreate);
  STRIDA_IMPORT(cublasLtMatmulPreferenceDestroy);
  STRIDA_IMPORT(cublasLtMatmulPreferenceSetAttribute);
  STRIDA_IMPORT(cublasLtMatmulAlgoGetHeuristic);
  STRIDA_IMPORT(cublasLtMatmul);
};

const CublasLt& cublas() {
  static const CublasLt& only = *new CublasLt;
  return only;
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    fail<DeviceError>("matmul: cuBLASLt failed with status {}", static_cast<int>(status));
  }
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

template <class Handle, class... Parameters, class... Arguments>
Owned<Handle> make(cublasStatus_t (*create)(Handle*, Parameters...),
                   cublasStatus_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...));
  return {handle, destroy};
}

template <class Setter, class Handle, class Attribute, class Setting>
void set(Setter setter, const Handle& handle, Attribute attribute, Setting setting) {
  check(setter(handle.get(), attribute, &setting, sizeof setting));
}

/// A batch of matrices as cuBLAS sees them in memory.
struct Matrices {
  int64_t rows, columns, leading, batch_stride;
  int32_t operation;   ///< A `cublasOperation_t`.
  uint32_t alignment;  ///< Of every matrix's address.
};

/// Of the matrix at this place in the batch.
std::byte* address_of(const Tensor& tensor, int64_t place) {
  const int64_t offset = tensor.layout.offset + place * tensor.layout.strides[0];
  return static_cast<std::byte*>(tensor.buffer->handle()) + offset * itemsize(tensor.dtype);
}

Matrices describe(const Tensor& tensor) {
  constexpr uint64_t best_alignment = 256;
  const auto& [shape, strides, offset] = tensor.layout;
  const bool row_major = strides[2] == 1 && (shape[1] == 1 || strides[1] >= shape[2]);
  const int inner = row_major ? 2 : 1;
  const int outer = row_major ? 1 : 2;
  const int64_t leading = shape[outer] == 1 ? shape[inner] : strides[outer];
  const int64_t batch_stride = shape[0] == 1 ? 0 : strides[0];
  const uint64_t address_bits =
      reinterpret_cast<uintptr_t>(address_of(tensor, 0)) | best_alignment |
      static_cast<uint64_t>((leading | batch_stride) * itemsize(tensor.dtype));
  return {shape[inner],
          shape[outer],
          leading,
          batch_stride,
          row_major ? CUBLAS_OP_N : CUBLAS_OP_T,
          1U << std::countr_zero(address_bits)};
}

/// All that an algorithm depends on.
struct Problem {
  Matrices a, b, c;
  int32_t batch;
  int32_t element_bytes;

  cudaDataType_t type() const { return element_bytes == sizeof(float) ? CUDA_R_32F : CUDA_R_64F; }
};

Owned<cublasLtMatrixLayout_t> make_layout(const Problem& problem, const Matrices& matrices) {
  const CublasLt& api = cublas();
  auto layout = make(api.cublasLtMatrixLayoutCreate, api.cublasLtMatrixLayoutDestroy,
                     problem.type(), matrices.rows, matrices.columns, matrices.leading);
  const auto setter = api.cublasLtMatrixLayoutSetAttribute;
  set(setter, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, problem.batch);
  set(setter, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, matrices.batch_stride);
  return layout;
}

/// `CUBLAS_COMPUTE_32F` does not allow TF32.
Owned<cublasLtMatmulDesc_t> make_product(const Problem& problem) {
  const CublasLt& api = cublas();
  auto product =
      make(api.cublasLtMatmulDescCreate, api.cublasLtMatmulDescDestroy,
           problem.type() == CUDA_R_32F ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, problem.type());
  set(api.cublasLtMatmulDescSetAttribute, product, CUBLASLT_MATMUL_DESC_TRANSA,
      problem.a.operation);
  set(api.cublasLtMatmulDescSetAttribute, product, CUBLASLT_MATMUL_DESC_TRANSB,
      problem.b.operation);
  return product;
}

Owned<cublasLtMatmulPreference_t> make_preference(const Problem& problem) {
  const CublasLt& api = cublas();
  auto preference = make(api.cublasLtMatmulPreferenceCreate, api.cublasLtMatmulPreferenceDestroy);
  const auto setter = api.cublasLtMatmulPreferenceSetAttribute;
  set(setter, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{workspace_bytes});
  set(setter, preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, problem.a.alignment);
  set(setter, preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, problem.b.alignment);
  set(setter, preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, problem.c.alignment);
  set(setter, preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, problem.c.alignment);
  return preference;
}

struct Plan {
  Plan(cublasLtHandle_t handle, const Problem& problem)
      : product(make_product(problem)),
        a(make_layout(problem, problem.a)),
        b(make_layout(problem, problem.b)),
        c(make_layout(problem, problem.c)) {
    int count = 0;
    const cublasStatus_t status = cublas().cublasLtMatmulAlgoGetHeuristic(
        handle, product.get(), a.get(), b.get(), c.get(), c.get(), make_preference(problem).get(),
        1, &choice, &count);
    found = status == CUBLAS_STATUS_SUCCESS && count > 0;
  }

  Owned<cublasLtMatmulDesc_t> product;
  Owned<cublasLtMatrixLayout_t> a, b, c;
  cublasLtMatmulHeuristicResult_t choice{};
  bool found;
};

class CublasLtBlas final : public Blas {
 public:
  CublasLtBlas(CUstream stream, Allocator& allocator) : stream_(stream), allocator_(allocator) {
    check(cublas().cublasLtCreate(&handle_));
  }

  bool matmul(const MatmulCall& call) override {
    const Shape& left = call.left.layout.shape;
    const int64_t batch = left[0];
    const Tensor output{call.output, call.left.dtype,
                        dense_layout({batch, left[1], call.right.layout.shape[2]})};
    Problem problem{describe(call.right), describe(call.left), describe(output), 0,
                    itemsize(output.dtype)};
    for (int64_t first = 0; first < batch; first += longest_batch) {
      problem.batch = static_cast<int32_t>(std::min(longest_batch, batch - first));
      if (!run(problem, address_of(call.right, first), address_of(call.left, first),
               address_of(output, first))) {
        return false;
      }
    }
    return true;
  }

 private:
  bool run(const Problem& problem, const void* a, const void* b, void* c) {
    static constexpr float single_factors[] = {1, 0};
    static constexpr double double_factors[] = {1, 0};
    const auto factor = [&](int which) -> const void* {
      if (problem.type() == CUDA_R_32F) return &single_factors[which];
      return &double_factors[which];
    };
    std::string key;
    append_to_key(key, problem);
    const auto plan =
        plans_.find_or_make(key, [&] { return std::make_shared<Plan>(handle_, problem); });
    if (!plan->found) return false;
    const size_t needed = plan->choice.workspaceSize;
    const BufferRef workspace = allocator_.allocate(static_cast<int64_t>(needed));
    const cublasStatus_t status = cublas().cublasLtMatmul(
        handle_, plan->product.get(), factor(0), a, plan->a.get(), b, plan->b.get(), factor(1), c,
        plan->c.get(), c, plan->c.get(), &plan->choice.algo, workspace->handle(), needed, stream_);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return false;
    check(status);
    return true;
  }

  CUstream stream_;
  Allocator& allocator_;
  cublasLtHandle_t handle_ = nullptr;
  BoundedCache<Plan> plans_{1024};
};

}  // namespace

std::unique_ptr<Blas> Blas::open(CUstream stream, Allocator& allocator) {
  try {
    return std::make_unique<CublasLtBlas>(stream, allocator);
  } catch (const DeviceError&) {
    return nullptr;
  }
}

}  // namespace strida::gpu::cuda
#endif
