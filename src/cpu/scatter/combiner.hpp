#pragma once

#include <optional>

#include "cpu/scatter/walk.hpp"

namespace strida::cpu {

/// An update on its way to a block of the target.
template <class Value>
struct [[gnu::packed, gnu::may_alias]] DealtUpdate {
  uint32_t offset;  ///< From the start of the block.
  Value value;
};

/// The loops of one reduction on one dtype. A bin stands for an element of the target, and holds
/// the combination of the updates that it has been given.
class Combiner {
 public:
  struct Traits {
    int64_t bin_bytes;
    bool may_regroup;  ///< Stretches of the updates may be combined apart, then joined in order.
    bool may_reorder;
    bool drifts;  ///< Many updates to one element are accurate only through a bin.
  };

  /// The most updates that one element takes directly when the reduction drifts. Each errs by at
  /// most 2^-24 of the sum of magnitudes, and so all by under 1e-5.
  static constexpr int64_t most_direct_updates = 128;

  /// Bins come in up to this many copies, taken in turn, so that the update of a hot bin need not
  /// wait for the one before.
  static constexpr int64_t ways = 4;

  static const Combiner& of(std::optional<Reduction> reduction, DType dtype);

  virtual Traits traits() const = 0;

  virtual void update(void* target, const UpdateTile& tile) const = 0;
  /// Applies `DealtUpdate`s accurately.
  virtual void update_block(void* block, int64_t size, const void* dealt, int64_t count) const = 0;

  virtual void clear_bins(void* bins, int64_t count) const = 0;
  /// The copies are `copy_stride` bins apart, which is 0 for a single copy.
  virtual void update_bins(void* bins, int64_t copy_stride, const UpdateTile& tile) const = 0;
  virtual void merge_bins(void* bins, const void* later, int64_t count) const = 0;
  virtual void apply_bins(void* target, const void* bins, int64_t count) const = 0;

 protected:
  Combiner() = default;
  ~Combiner() = default;
};

}  // namespace strida::cpu
