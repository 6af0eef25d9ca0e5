#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "graph/region.hpp"

// The calls that a device serves. Arguments have been checked, and no extent is 0. Calls may come
// from several threads at once; on a GPU they take effect in order and need not wait.
//
// One order holds throughout: NaN of either sign is one value above all others, -0.0 equals 0.0,
// and a bool is the byte 0 or 1.

namespace strida {

/// Elements in a buffer.
struct Tensor {
  Buffer* buffer;
  DType dtype;
  Layout layout;
};

/// `count` rows of `length` elements, dense from the start of a buffer.
struct Rows {
  Buffer* buffer;
  DType dtype;
  int64_t count, length;

  int64_t size() const { return count * length; }
};

/// Inclusive running sums or products along the middle axis of dense [outer, length, inner]
/// elements of 32 or 64 bits. float32 sums stay within 1e-5 of the sum of magnitudes.
struct ScanCall {
  Reduction reduction;
  DType dtype;
  int64_t outer, length, inner;
  Buffer* input;
  Buffer* output;
};

/// A stable sort of each row, in either direction. Exactly one output is given.
struct SortCall {
  Rows input;
  bool descending;
  Buffer* values;   ///< Bit for bit the elements at `indices`.
  Buffer* indices;  ///< int64 positions in the row.
};

/// The most frequent value of each row, the smallest on a tie. Zero and NaN come out positive.
struct ModeCall {
  Rows input;
  Buffer* values;
  Buffer* counts;  ///< int64.
};

struct UniqueCall {
  Rows input;  ///< One row.
  bool wants_inverse, wants_counts;
};

/// The distinct values, ascending, with NaNs merged. Zero and NaN come out positive.
struct Distinct {
  int64_t count = 0;
  BufferRef values;
  BufferRef inverse;  ///< int64, for each input element its place in `values`.
  BufferRef counts;   ///< int64.
};

/// Combines `updates[o, j, i]` into `target[o, indices[o, j, i], i]`, in place.
///
/// A negative index counts from the end; one out of range is reported and skipped. A float32 sum
/// stays within 1e-5 of the sum of magnitudes. Only the rounding of a float sum may vary between
/// runs, and not when `deterministic()`.
struct ScatterCall {
  /// sum, prod, min or max, on 32- or 64-bit elements. None: the highest j wins, at any width.
  std::optional<Reduction> reduction;
  Tensor target;   ///< Dense [outer, extent, inner] from offset 0.
  Tensor indices;  ///< int32 or int64 [outer, count, inner], with any strides, zero too.
  Tensor updates;  ///< The same shape, in the target's dtype, with any strides.
  FaultSlot fault;
};

/// Of the `length` elements of a mask, `count` are true.
struct Census {
  int64_t length = 0, count = 0;
  std::vector<BufferRef> notes;  ///< What the back end learned of where they are, for `compact`.
};

/// Packs the values at a mask's true elements, in order. There is at least one.
struct CompactCall {
  const Census* census;
  Buffer* values;  ///< As many as the mask has. Null stands for 0, 1, 2, ... as int64.
  int element_bytes;
  Buffer* output;
};

/// For each needle, how many of the sorted elements come before it.
struct SearchCall {
  Rows sorted;        ///< One ascending row of 32- or 64-bit elements.
  Rows needles;       ///< One row, in the same dtype.
  bool after_equals;  ///< Whether the elements that equal a needle come before it.
  Buffer* output;     ///< int64.
};

/// `output[b] = left[b] @ right[b]` in float32 or float64, at full precision.
///
/// The operands are [batch, m, k] and [batch, k, n]. A batch stride is 0 or positive. One of a
/// matrix's two strides is 1, and the other at least the extent of that axis.
struct MatmulCall {
  Tensor left, right;
  Buffer* output;  ///< Dense [batch, m, n].
};

struct Limits {
  bool has_float64 = true;
  int region_buffers = 64;  ///< Loads and stores in one region.
  int64_t array_bytes = INT64_MAX / 4;
  /// Regions take arrays of any size, but for the source of a gather. That, and each array given to
  /// or made by the other calls, must stay within both of these.
  int64_t kernel_bytes = INT64_MAX / 4;
  int64_t kernel_elements = INT64_MAX / 4;

  bool fits_kernel(int64_t elements, int element_bytes) const {
    return elements <= kernel_elements && elements <= kernel_bytes / element_bytes;
  }
};

class Streams;

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  virtual const Limits& limits() const = 0;
  virtual Allocator& allocator() = 0;

  /// Both copy any number of bytes, and are done with the host's memory when they return.
  virtual void upload(Buffer& destination, const void* source, int64_t bytes) = 0;
  virtual void download(const Buffer& source, int64_t offset, void* destination, int64_t bytes) = 0;
  virtual void synchronize() = 0;
  /// Null unless other libraries can queue work on this device's memory.
  virtual Streams* streams() { return nullptr; }

  /// Runs once for each planned program; the result is kept in `Program::prepared`.
  virtual std::shared_ptr<const void> prepare(const Program& program) = 0;
  virtual void run(const Region& region) = 0;

  virtual void scan(const ScanCall& call) = 0;
  virtual void sort(const SortCall& call) = 0;
  virtual void mode(const ModeCall& call) = 0;
  virtual Distinct unique(const UniqueCall& call) = 0;
  virtual void scatter(const ScatterCall& call) = 0;
  /// Takes one row of bool.
  virtual Census census(const Rows& mask) = 0;
  virtual void compact(const CompactCall& call) = 0;
  virtual void search(const SearchCall& call) = 0;
  virtual void matmul(const MatmulCall& call) = 0;
};

}  // namespace strida
