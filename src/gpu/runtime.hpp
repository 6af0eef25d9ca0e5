#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/bounded_cache.hpp"
#include "gpu/builder/abilities.hpp"
#include "graph/backend.hpp"

namespace strida::gpu {

struct Kernel;

/// The part of a buffer that a kernel sees.
struct Binding {
  const Buffer* buffer;
  int64_t first_byte;  ///< A multiple of `Abilities::binding_alignment`.
  int64_t bytes;       ///< The kernel may also touch the rest of the last `Buffer::alignment`.

  Binding(const Buffer& whole) : Binding(whole, 0, whole.bytes()) {}
  Binding(const Buffer& of, int64_t first, int64_t count)
      : buffer(&of), first_byte(first), bytes(count) {}
};

class CompiledKernel {
 public:
  virtual ~CompiledKernel() = default;
};

/// What CUDA and WebGPU each supply: memory, a compiler and one in-order queue. Thread-safe.
class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual std::string name() const = 0;
  virtual const Abilities& abilities() const = 0;
  virtual Allocator& allocator() = 0;

  virtual void upload(Buffer& destination, const void* source, int64_t bytes) = 0;
  virtual void download(const Buffer& source, int64_t offset, void* destination, int64_t bytes) = 0;
  virtual void fill_with_zeros(Buffer& buffer) = 0;
  virtual void synchronize() = 0;
  virtual Streams* streams() { return nullptr; }

  virtual std::shared_ptr<CompiledKernel> compile(const Kernel& kernel) = 0;
  virtual void launch(const std::shared_ptr<CompiledKernel>& kernel, int64_t groups,
                      std::span<const Binding> bindings,
                      std::span<const uint32_t> scalar_words) = 0;

  /// False when the vendor has no library for it here, and the portable kernel must run.
  virtual bool vendor_matmul(const MatmulCall& /*call*/) { return false; }

  BufferRef allocate(int64_t bytes) { return allocator().allocate(bytes); }

  BoundedCache<CompiledKernel> kernels{4096};
};

}  // namespace strida::gpu
