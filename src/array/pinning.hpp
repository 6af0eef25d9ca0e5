#pragma once

#include <memory>

#include "array/handle.hpp"

namespace strida {

/// Notes a new array whose small pending value keeps `bytes` of inputs alive. Each such array is
/// within its own budget, but a list of them, such as the losses of a training loop, has no bound.
/// So once those that are still held pin too much together, the older ones are computed.
void note_pinning(const std::shared_ptr<Cell>& cell, int64_t bytes);

}  // namespace strida
