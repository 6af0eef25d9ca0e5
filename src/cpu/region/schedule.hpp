#pragma once

#include <array>
#include <vector>

#include "cpu/region/reduce_loops.hpp"
#include "graph/region.hpp"

// A program as the interpreter runs it: steps in order, each with its loop and its register.

namespace strida::cpu {

/// Makes or consumes one value for each element of its level's box.
struct Step {
  enum class Kind : uint8_t {
    constant,
    load,
    position,
    gather,
    map,
    fill,        ///< Repeats a uniform value over a higher level.
    spread,      ///< Repeats each row's value along that row.
    accumulate,  ///< Adds a tile to reduction `slot`.
    total,       ///< The result of reduction `slot`.
    store,       ///< One value, or two where `second_slot` is given.
  };
  static constexpr int none = -1;

  Kind kind;
  Level level;
  int width;  ///< Of the value's elements, in bytes.
  int slot = none;
  MapLoop loop = nullptr;
  int value = 0;  ///< The number by which later steps name the result.
  /// Unused arguments name value 0, which no step makes.
  std::array<int, 3> arguments = {};
  /// The register starts this many bytes into its level's memory for each element of a tile.
  int register_offset = 0;
  /// An access that stores the result. Where it is dense, it serves in place of the register.
  int destination = none;
  /// The access that stores argument 1. Two stores are one step, as they may fill alternate places.
  int second_slot = none;
  /// A load that the next step follows with another like it, which may read the places between.
  bool has_twin = false;
  /// A gather's indices are read where they lie if they come straight from an access.
  int index_access = none;
  int index_width = 0;
};

struct Reducer {
  ReduceLoops loops;
  int width;                         ///< Of the operand.
  int position_access = Step::none;  ///< For `arg*`.

  bool has_positions() const { return position_access != Step::none; }
};

struct Schedule {
  using Phase = std::vector<Step>;

  /// Runs once in each task.
  Phase setup;
  /// For each tile of rows, row and element phases take turns; a row phase is first and last.
  std::vector<Phase> row_phases, element_phases;
  std::vector<Reducer> reducers;
  int value_count = 1;
  /// By level, the bytes of registers for each element of a tile.
  std::array<int, 3> register_bytes = {};
  /// Roughly the time of one element, in additions.
  int cost = 0;

  int bytes_at(Level level) const { return register_bytes[static_cast<int>(level)]; }
};

/// With `keeps_elements` a pass may use what earlier ones computed, so rows must fit in one tile.
Schedule make_schedule(const Program& program, bool keeps_elements);

}  // namespace strida::cpu
