#pragma once

#include <functional>

#include "gpu/launch.hpp"

// Numbering the marked elements of a range, which is how it is compacted.

namespace strida::gpu {

struct Marks {
  int64_t size, count;
  BufferRef masks;    ///< A u32 for each subgroup's worth of indices, with a bit for each mark.
  BufferRef running;  ///< The u32 number of marks in each mask and those before it.
};

/// Runs the launch over [0, size), and waits for the count.
Marks number_marks(Runtime& runtime, Launch& launch, int64_t size,
                   const std::function<Value(Value index)>& is_marked);

/// Marks the u32 words that are not zero.
Marks number_nonzero(Runtime& runtime, const Buffer& words);

/// Marks inside a kernel.
class MarkReader {
 public:
  MarkReader(Launch& launch, const Marks& marks);

  Value is_marked(Value index) const { return (bits_from(index) & 1) != 0; }
  /// Of the last mark at or before `index`, counting from 0.
  Value number(Value index) const;

 private:
  Value bits_from(Value index) const;

  Memory masks_, running_;
};

/// Runs the launch over the marked indices, each with its number and the element of `source` there.
void for_each_mark(Launch& launch, const Marks& marks, Memory source,
                   const std::function<void(Value index, Value number, Value element)>& body);

}  // namespace strida::gpu
