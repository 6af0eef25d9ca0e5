#pragma once

#include "array/handle.hpp"
#include "strida/sharing.hpp"

// What `record`, `write` and `computed` do when a cell's memory is shared. No pending node refers
// to such a cell's node once the call is over, so its contents are free to change.

namespace strida {

/// While it lasts the array's memory counts as shared: its cell keeps its node, and that its
/// buffer.
class Loan {
 public:
  explicit Loan(Array x);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  const NodeRef& node() const { return node_; }

 private:
  Array array_;
  NodeRef node_;
};

void require_writable(const Array& target);

/// `x` computed, in memory that is not shared. A write in place from it cannot fail halfway, nor
/// change what it has yet to read.
Array settled(const Array& x);

/// Makes the device's next work wait for what other libraries have queued by default.
void follow_foreign_work(Device device);

/// Computes a node that reads or writes shared memory, in turn with other libraries' work.
void evaluate_in_turn(const NodeRef& node);

/// `write`, into the target's own memory.
void overwrite(const Array& target, const Array& value);

/// Whether these are bools on the CPU with a byte other than 0 or 1, which kernels would misread.
bool has_stray_bools(SharedMemory memory);

}  // namespace strida
