#pragma once

#include "array/handle.hpp"

// What `record`, `write` and `computed` do when a cell's memory is shared. No pending node refers
// to such a cell's node once the call is over, so its contents are free to change.

namespace strida {

/// Makes the device's next work wait for what other libraries have queued by default.
void follow_foreign_work(Device device);

/// Computes a node that reads or writes shared memory, in turn with other libraries' work.
void evaluate_in_turn(const NodeRef& node);

/// `write`, into the target's own memory. The memory of `value` is not shared.
void overwrite(const Array& target, const Array& value);

}  // namespace strida
