#include "cpu/region/accumulator.hpp"

#include <cstring>

#include "cpu/region/plane_loops.hpp"

namespace strida::cpu {
namespace {

/// How many partial results a level takes.
constexpr int64_t radix = 16;

}  // namespace

int Accumulator::lists_for(int64_t count) {
  int levels = 1;
  for (; count >= radix; count /= radix) ++levels;
  return levels;
}

int64_t* Accumulator::positions_in(std::byte* list) const {
  return reinterpret_cast<int64_t*>(list + capacity_ * reducer_.width);
}

Partial Accumulator::read(const std::byte* list) const {
  return {list, reinterpret_cast<const int64_t*>(list + capacity_ * reducer_.width)};
}

void Accumulator::add(const TileRows& tile, std::byte* spare) {
  if (!tile.rows_are_inner) {
    push(fold_along(tile, spare), tile.rows);
  } else if (!reducer_.has_positions()) {
    push(fold_across(tile, spare), tile.rows);
  } else {
    for (int64_t index = 0; index < tile.length; ++index) {
      push({.values = tile.values + index * tile.rows * reducer_.width,
            .shift = tile.first_position + index * tile.position_step},
           tile.rows);
    }
  }
}

Partial Accumulator::fold_along(const TileRows& tile, std::byte* results) const {
  reducer_.loops.fold(results, tile.values, tile.rows, tile.length);
  if (!reducer_.has_positions()) return {results};
  int64_t* positions = positions_in(results);
  reducer_.loops.locate(positions, results, tile.values, tile.rows, tile.length,
                        tile.position_step);
  return {results, positions, tile.first_position};
}

/// Folds the far half of the tile onto the near half until one slice is left.
Partial Accumulator::fold_across(const TileRows& tile, std::byte* spare) const {
  const int64_t slice_bytes = tile.rows * reducer_.width;
  const std::byte* values = tile.values;
  for (int64_t length = tile.length; length > 1; length -= length / 2, values = spare) {
    const int64_t half = length / 2;
    reducer_.loops.combine(spare, values, values + (length - half) * slice_bytes, nullptr,
                           half * tile.rows);
    if (length % 2 == 1 && values != spare) {
      std::memcpy(spare + half * slice_bytes, values + half * slice_bytes, slice_bytes);
    }
  }
  return {values};
}

void Accumulator::assign(std::byte* list, const Partial& partial, int64_t rows) const {
  std::memcpy(list, partial.values, rows * reducer_.width);
  if (!reducer_.has_positions()) return;
  int64_t* positions = positions_in(list);
  if (partial.positions == nullptr) {
    fill_elements(positions, &partial.shift, rows, sizeof(int64_t));
  } else {
    for (int64_t row = 0; row < rows; ++row)
      positions[row] = partial.positions[row] + partial.shift;
  }
}

void Accumulator::merge(std::byte* list, const Partial& partial, int64_t rows) const {
  if (reducer_.has_positions()) {
    reducer_.loops.keep_best(list, positions_in(list), partial, rows);
  } else {
    reducer_.loops.combine(list, list, partial.values, nullptr, rows);
  }
}

void Accumulator::push(Partial partial, int64_t rows) {
  int64_t digits = count_++;
  for (int level = 0;; ++level, digits /= radix) {
    const int64_t held = digits % radix;
    if (held == 0) {
      assign(list(level), partial, rows);
    } else {
      merge(list(level), partial, rows);
    }
    if (held + 1 < radix) return;
    partial = read(list(level));
  }
}

std::byte* Accumulator::merge_levels(int64_t rows) {
  std::byte* total = nullptr;
  int level = 0;
  for (int64_t digits = count_; digits > 0; digits /= radix, ++level) {
    if (digits % radix == 0) continue;
    if (total != nullptr) merge(list(level), read(total), rows);
    total = list(level);
  }
  return total;
}

const std::byte* Accumulator::finish(int64_t rows) {
  std::byte* total = merge_levels(rows);
  return reducer_.has_positions() ? reinterpret_cast<std::byte*>(positions_in(total)) : total;
}

std::byte* Accumulator::save(std::byte* saved, int64_t rows) {
  assign(saved, read(merge_levels(rows)), rows);
  return saved + partial_bytes(reducer_, capacity_);
}

const std::byte* Accumulator::add_saved(const std::byte* saved, int64_t rows) {
  push(read(saved), rows);
  return saved + partial_bytes(reducer_, capacity_);
}

}  // namespace strida::cpu
