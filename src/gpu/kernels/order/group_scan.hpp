#pragma once

#include <functional>

#include "gpu/builder/control.hpp"

namespace strida::gpu {

using Combine = std::function<Value(Value earlier, Value later)>;

/// Combines each thread's `value` with those of the `reach` threads before it. Reaches mark out
/// segments: each is 0, or one more than the previous thread's. The whole group calls this
/// together, and passes a barrier before it does so again from the same place.
Value group_scan(DType dtype, Value value, const Combine& combine, Value reach = thread_index());

/// The thread whose `group_scan` covers the whole group.
inline Value is_last_thread() { return thread_index() == group_size() - 1; }

}  // namespace strida::gpu
