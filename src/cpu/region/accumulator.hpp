#pragma once

#include "cpu/region/schedule.hpp"

namespace strida::cpu {

/// A register of `rows` rows with `length` elements each.
struct TileRows {
  const std::byte* values;
  int64_t rows, length;
  bool rows_are_inner;
  /// For `arg*`, the position of a row's first element and the step to the next.
  int64_t first_position = 0, position_step = 0;
};

/// The running results of one reduction for a tile of rows.
///
/// Partial results are merged as a counter carries: each level takes a fixed number of them before
/// it is merged into the next, so rounding errors grow with the logarithm of a row's length.
class Accumulator {
 public:
  /// The bytes of one list of partial results. `capacity` is a multiple of the alignment.
  static int64_t partial_bytes(const Reducer& reducer, int64_t capacity) {
    return capacity * (reducer.width + (reducer.has_positions() ? sizeof(int64_t) : 0));
  }
  /// The number of such lists needed to merge `count` partial results.
  static int lists_for(int64_t count);

  Accumulator(const Reducer& reducer, std::byte* memory, int64_t capacity)
      : reducer_(reducer), memory_(memory), capacity_(capacity) {}

  void reset() { count_ = 0; }
  /// `spare` has room for a tile of the widest elements.
  void add(const TileRows& tile, std::byte* spare);

  /// The results: values, or for `arg*` positions. Nothing can be added afterwards.
  const std::byte* finish(int64_t rows);

  /// `save` ends as `finish` does, but writes partial results for another accumulator to add. Both
  /// return the end of that list.
  std::byte* save(std::byte* saved, int64_t rows);
  const std::byte* add_saved(const std::byte* saved, int64_t rows);

 private:
  std::byte* list(int level) const { return memory_ + level * partial_bytes(reducer_, capacity_); }
  int64_t* positions_in(std::byte* list) const;
  Partial read(const std::byte* list) const;

  Partial fold_along(const TileRows& tile, std::byte* results) const;
  Partial fold_across(const TileRows& tile, std::byte* spare) const;
  void assign(std::byte* list, const Partial& partial, int64_t rows) const;
  void merge(std::byte* list, const Partial& partial, int64_t rows) const;
  void push(Partial partial, int64_t rows);
  std::byte* merge_levels(int64_t rows);

  const Reducer& reducer_;
  std::byte* memory_;
  int64_t capacity_;
  int64_t count_ = 0;
};

}  // namespace strida::cpu
