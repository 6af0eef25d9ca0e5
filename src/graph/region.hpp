#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "graph/ops.hpp"
#include "strida/dims.hpp"

// A fused region: loads, an elementwise DAG, reductions and stores over one iteration space.
//
// The space is the row axes followed by the reduced axes. A region without reductions has only row
// axes, so each of its elements is a row. All reductions of a region run over the same axes.

namespace strida {

/// What a value varies with. An instruction's arguments may be of a lower level than its own.
enum class Level : uint8_t {
  uniform,  ///< Nothing.
  row,      ///< The row axes. A reduction's result is of this level.
  element,  ///< The reduced axes too.
};

struct Instruction {
  enum class Kind : uint8_t {
    constant,  ///< `constants[slot]`.
    load,      ///< The element that `accesses[slot]` names.
    position,  ///< The position that `accesses[slot]` names, as int64; it has no buffer.
    gather,    ///< A load moved by `arguments[0]` (int32 or int64) steps; see `Access::gather`.
    map,       ///< `op` of the arguments.
    reduce,    ///< `reduction` of `arguments[0]`. For `arg*`, `accesses[slot]` gives positions.
  };

  Kind kind;
  DType dtype;  ///< Of the result.
  Level level = Level::uniform;
  /// How many passes over the reduced axes must end before this value exists. A reduction
  /// accumulates during pass `stage - 1`.
  uint8_t stage = 0;
  Op op = Op::cast;
  Reduction reduction = Reduction::sum;
  uint16_t slot = 0;
  uint16_t argument_count = 0;
  std::array<uint16_t, 3> arguments = {};  ///< Earlier instructions.
};

struct Store {
  uint16_t value;   ///< An instruction, perhaps of a lower level than the store.
  uint16_t access;  ///< Names each position at most once.
  /// `row`: once for each row, after the last pass. `element`: during the pass of the value's
  /// stage.
  Level level;
};

/// The wiring of a region. It holds no sizes and no values, so one compiled form serves them all.
struct Program {
  std::vector<Instruction> instructions;
  std::vector<Store> stores;
  /// Passes over the reduced axes; 0 without reductions. With one pass a row may be of any length,
  /// and be split among threads. With more, rows are short enough to stay in cache.
  int passes = 0;
  std::string key;  ///< Equal for equal wiring.
  /// What the back end derived from the wiring; see `Backend::prepare`.
  std::shared_ptr<const void> prepared;

  DType operand_dtype(const Instruction& instruction) const {
    return instructions[instruction.arguments[instruction.argument_count - 1]].dtype;
  }
};

/// Where a kernel reports an index that is out of range: `words` 32-bit words, zero at first. The
/// thread that exchanges the first for 1 and finds 0 writes the index to the last two, as an int64.
struct FaultSlot {
  static constexpr int words = 4;
  Buffer* buffer = nullptr;
  int first_word = 0;
};

/// Position `offset + sum(index[axis] * strides[axis])` of a buffer, in elements.
struct Access {
  Buffer* buffer = nullptr;
  int64_t offset = 0;
  Dims strides;

  /// A gather adds `index * stride`, where a negative index counts from `extent` (at least 1). One
  /// out of range is reported and taken as 0.
  struct {
    int64_t extent = 0, stride = 0;
    FaultSlot fault;
  } gather = {};
};

/// One run of a program.
///
/// No axis has extent 0 or 1, so a single element has rank 0; axes are merged where they can be.
/// Row axes are in the order of the first store's memory, reduced axes in that of the largest load.
/// In a program without reductions, one store may share its buffer with loads that name either the
/// very same positions or none of them; each element must then be loaded before any is stored.
struct Region {
  const Program* program = nullptr;
  Shape shape;
  int row_rank = 0;  ///< With reductions, less than the rank.
  std::vector<Access> accesses;
  std::vector<Bits> constants;

  int64_t rows() const { return shape.slice(0, row_rank).product(); }
  int64_t row_length() const { return shape.slice(row_rank, shape.size()).product(); }
};

}  // namespace strida
