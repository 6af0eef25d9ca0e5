#pragma once

#include <memory>

#include "array/handle.hpp"

namespace strida {

/// The int64 positions, in C order, at which `mask` is nonzero. Only their number is computed now.
Array true_positions(const char* function, const Array& mask);

/// `values[mask]` for a mask of the same shape, while it is pending.
///
/// Python runs `x[mask] += 1` as a read, an update and a write. The update is applied to all the
/// values instead, and the write chooses among them, so nothing is ever compacted.
class Compaction {
 public:
  /// Only the number of the elements is computed now.
  static Array select(const char* function, const Array& values, const Array& mask);

  /// Null unless `x` is the whole result of one, unchanged and not yet computed.
  static std::shared_ptr<const Compaction> behind(const Array& x);

  const Array& values() const { return values_; }
  bool has_mask(const Array& mask) const;
  /// Makes `target` the same selection from other values.
  void reselect(const Array& target, const Array& values) const;

 private:
  Compaction(const Array& values, const Array& mask, Census census);
  static Array record(const Array& values, const Array& mask, Census census);

  Array values_, mask_;
  Census census_;
  const Node* result_ = nullptr;  ///< Owns this.
};

}  // namespace strida
