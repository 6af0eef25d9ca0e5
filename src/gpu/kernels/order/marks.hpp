#pragma once

#include <functional>

#include "gpu/launch.hpp"

// Numbering the marked elements of a range, which is how it is compacted.

namespace strida::gpu {

struct Marks {
  BufferRef running;  ///< For each index, the u32 number of marks up to and including it.
  int64_t count;
};

/// Runs the launch over [0, size), and waits for the count.
Marks number_marks(Runtime& runtime, Launch& launch, int64_t size,
                   const std::function<Value(Value index)>& is_marked);

/// Marks the u32 words that are not zero.
Marks number_nonzero(Runtime& runtime, const Buffer& words);

/// Runs the launch over the marked indices, each with the number of marks before it.
void for_each_mark(Launch& launch, const Marks& marks,
                   const std::function<void(Value index, Value number)>& body);

}  // namespace strida::gpu
