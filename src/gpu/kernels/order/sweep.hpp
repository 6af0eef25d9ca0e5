#pragma once

#include <functional>

#include "core/layout.hpp"
#include "gpu/kernels/indices.hpp"

// How groups share out a range of elements, and how their threads walk it.

namespace strida::gpu {

inline constexpr int group_threads = 256;

/// The scratch that random accesses can count on finding in a GPU's last-level cache.
inline constexpr int64_t cache_bytes = int64_t{16} << 20;

/// The size of a group that uses so much group memory. A processor has room for few large tables,
/// so each must keep more threads busy.
int threads_sharing(const Abilities& device, int bytes);

BufferRef allocate_zeros(Runtime& runtime, int64_t bytes);

/// Waits for one element of a buffer: a size or a flag.
uint32_t read_word(Runtime& runtime, const Buffer& buffer, int64_t index);

/// `body(0)` to `body(count - 1)`: unrolled, except where compiling costs more than running.
void repeat(int count, const std::function<void(Value)>& body);

/// Sets the first `count` elements to zero, with the whole group and no barrier.
void clear(Memory memory, Value count);

/// Rows cut into chunks of at most `size` elements, one for each group.
struct Chunking {
  int64_t rows, length, size;

  int64_t per_row() const { return ceil_div(length, size); }
  int64_t groups() const { return rows * per_row(); }
};

/// The multiple of `least`, up to `most`, that gives each processor about `share` chunks.
int64_t chunk_size(const Abilities& device, int64_t elements, int share, int64_t least,
                   int64_t most);

/// Finds the running group's chunk.
class ChunkFinder {
 public:
  ChunkFinder(Launch& launch, const Chunking& chunking);

  struct Chunk {
    Value row, part;
    Value row_start, first, last;  ///< Counted from the start of the first row.
  };
  Chunk find() const;
  Value per_row() const { return per_row_.value(); }

 private:
  Divisor per_row_;
  Value length_, size_;
};

/// Work on an element comes in two steps, so that a thread can have many loads in flight.
using Load = std::function<Values(Value index)>;
using Use = std::function<void(Value index, const Values& loaded)>;

Load load_from(Memory memory);

struct SweepOptions {
  Value team_size = group_size();       ///< A power of two of neighbouring threads.
  std::function<Value()> proceed = {};  ///< A thread stops early once this is false.
};

/// A team visits [first, last), neighbouring threads at neighbouring elements.
void sweep(Value first, Value last, const Load& load, const Use& use,
           const SweepOptions& options = {});

// Both run the launch over [0, size).
void for_each(Launch& launch, int64_t size, const Load& load, const Use& use);
void for_each(Launch& launch, int64_t size, const std::function<void(Value index)>& body);

}  // namespace strida::gpu
