#include "plan/draft.hpp"

#include <algorithm>
#include <numeric>

#include "core/bounded_cache.hpp"
#include "core/layout.hpp"

namespace strida {
namespace {

using Kind = Instruction::Kind;
using Role = PlannedRegion::Source::Role;

void seal(Program& program, Backend& backend) {
  for (const Instruction& instruction : program.instructions)
    append_to_key(program.key, instruction);
  for (const Store& store : program.stores) {
    append_to_key(program.key, store.value, store.access, store.level);
  }
  program.prepared = backend.prepare(program);
}

class Lowering {
 public:
  Lowering(const Draft& draft, const Survey& survey, PlannedRegion& planned)
      : draft_(draft),
        survey_(survey),
        planned_(planned),
        program_(*planned.program),
        placed_(draft.values.size()) {}

  void add_instructions() {
    std::vector<int> order(draft_.values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int value) { return draft_.values[value].slot; });
    for (const int value : order) placed_[value] = place(draft_.values[value]);
  }

  void add_stores() {
    for (const Draft::Output& output : draft_.outputs) {
      const Level level = std::max(level_of(output.layout), Level::row);
      const uint16_t value = placed_[output.value];
      program_.stores.push_back(
          {value, add_access(output.layout, {Role::store, output.slot, output.anchor}), level});
      if (level == Level::element) {
        program_.passes = std::max(program_.passes, program_.instructions[value].stage + 1);
      }
    }
  }

  /// Puts the axes in the order of memory, and merges them.
  void arrange_axes() {
    Region& region = planned_.region;
    const int rows = draft_.row_rank;
    const int rank = draft_.shape.size();
    Dims order = axes_by_stride(draft_.outputs.front().layout.strides.slice(0, rows));
    for (const int64_t axis : axes_by_stride(largest_load().slice(rows, rank))) {
      order.push_back(rows + axis);
    }
    region.shape = permuted(draft_.shape, order);
    std::vector<Dims*> strides;
    for (Access& access : region.accesses) {
      access.strides = permuted(access.strides, order);
      strides.push_back(&access.strides);
    }
    region.row_rank = merge_axes(region.shape, strides, rows);
  }

 private:
  Level level_of(const Layout& layout) const {
    if (is_constant_from(layout, 0)) return Level::uniform;
    return is_constant_from(layout, draft_.row_rank) ? Level::row : Level::element;
  }

  Dims largest_load() const {
    Layout largest{draft_.shape, Dims::filled(draft_.shape.size(), 0)};
    for (size_t access = 0; access < planned_.sources.size(); ++access) {
      const Layout layout{draft_.shape, planned_.region.accesses[access].strides};
      if (planned_.sources[access].role == Role::load &&
          distinct_size(layout) > distinct_size(largest)) {
        largest = layout;
      }
    }
    return largest.strides;
  }

  uint16_t add_access(const Layout& layout, PlannedRegion::Source source) {
    planned_.region.accesses.push_back({nullptr, layout.offset, layout.strides});
    planned_.sources.push_back(source);
    return planned_.sources.size() - 1;
  }

  void add_argument(Instruction& instruction, int value) const {
    const Instruction& argument = program_.instructions[placed_[value]];
    instruction.arguments[instruction.argument_count++] = placed_[value];
    instruction.level = std::max(instruction.level, argument.level);
    instruction.stage = std::max(instruction.stage, argument.stage);
  }

  uint16_t place(const Draft::Value& value) {
    const Node& node = survey_.node(value.slot);
    if (value.is_computed && node.kind == Node::Kind::join) return placed_[value.arguments[0]];
    Instruction instruction{Kind::load, node.dtype};
    if (!value.is_computed || node.kind == Node::Kind::iota) {
      const Role role = value.is_computed ? Role::position : Role::load;
      instruction.kind = value.is_computed ? Kind::position : Kind::load;
      instruction.level = level_of(value.layout);
      instruction.slot = add_access(value.layout, {role, value.slot, value.anchor});
    } else if (node.kind == Node::Kind::constant) {
      instruction.kind = Kind::constant;
      instruction.slot = planned_.constant_slots.size();
      planned_.constant_slots.push_back(value.slot);
    } else if (node.kind == Node::Kind::gather) {
      const Survey::Edge source = survey_.edge(value.slot, 0);
      instruction.kind = Kind::gather;
      instruction.level = level_of(value.gather_source);
      instruction.slot =
          add_access(value.gather_source, {Role::gather, source.slot, source.anchor, value.slot});
      add_argument(instruction, value.arguments[1]);
    } else if (node.kind == Node::Kind::reduce) {
      make_reduction(instruction, node.reduction, value.arguments[0]);
    } else {
      instruction.kind = Kind::map;
      instruction.op = node.op;
      for (size_t index = 0; index < node.operands.size(); ++index) {
        add_argument(instruction, value.arguments[index]);
      }
      const bool only_copies = node.op == Op::positive || node.op == Op::cast;
      if (only_copies && program_.operand_dtype(instruction) == node.dtype) {
        return instruction.arguments[0];
      }
    }
    program_.instructions.push_back(instruction);
    return program_.instructions.size() - 1;
  }

  void make_reduction(Instruction& instruction, Reduction reduction, int argument) {
    add_argument(instruction, argument);
    instruction.kind = Kind::reduce;
    instruction.reduction = reduction;
    instruction.level = Level::row;
    program_.passes = std::max<int>(program_.passes, ++instruction.stage);
    if (gives_position(reduction)) {
      const Layout positions = *broadcast(dense_layout(draft_.reduced_shape()), draft_.shape);
      instruction.slot = add_access(positions, {Role::position, no_slot});
    }
  }

  const Draft& draft_;
  const Survey& survey_;
  PlannedRegion& planned_;
  Program& program_;
  std::vector<uint16_t> placed_;  ///< The instruction of each value.
};

}  // namespace

void Draft::add_reduced_axes(const Shape& extents) {
  for (const int64_t extent : extents) shape.push_back(extent);
  const auto extend = [&](Layout& layout) {
    layout.shape = shape;
    while (layout.strides.size() < shape.size()) layout.strides.push_back(0);
  };
  for (Value& value : values) {
    extend(value.layout);
    extend(value.gather_source);
  }
  for (Output& output : outputs) extend(output.layout);
}

void Draft::reduce_from(int axis) {
  row_rank = axis;
  for (Value& value : values) value.passes_after = 1;
}

void Draft::narrow(int axis, int64_t first, int64_t last) {
  shape[axis] = last - first;
  for (Value& value : values) {
    strida::narrow(value.layout, axis, first, last);
    if (value.gather_source.rank() > 0) strida::narrow(value.gather_source, axis, first, last);
  }
  for (Output& output : outputs) strida::narrow(output.layout, axis, first, last);
}

void narrow(Layout& layout, int axis, int64_t first, int64_t last) {
  layout.offset += first * layout.strides[axis];
  layout.shape[axis] = last - first;
  if (last - first == 1) layout.strides[axis] = 0;
}

std::optional<int> broadcast_tail(const Layout& layout, int64_t length) {
  int64_t elements = 1;
  for (int axis = layout.rank() - 1; axis >= 0 && is_constant_from(layout, axis); --axis) {
    elements *= layout.shape[axis];
    if (elements == length && length > 1) return axis;
  }
  return {};
}

bool is_constant_from(const Layout& layout, int axis) {
  for (; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] > 1 && layout.strides[axis] != 0) return false;
  }
  return true;
}

Layout slice_axes(const Layout& layout, int first, int last) {
  return {layout.shape.slice(first, last), layout.strides.slice(first, last), layout.offset};
}

PlannedRegion lower(const Draft& draft, const Survey& survey, Backend& backend) {
  PlannedRegion planned{std::make_unique<Program>()};
  planned.region.program = planned.program.get();
  Lowering lowering(draft, survey, planned);
  lowering.add_instructions();
  lowering.add_stores();
  lowering.arrange_axes();
  seal(*planned.program, backend);
  return planned;
}

std::unique_ptr<Program> copy_program(DType dtype, Backend& backend) {
  auto program = std::make_unique<Program>();
  program->instructions = {{Kind::load, dtype, Level::row}};
  program->stores = {{0, 1, Level::row}};
  seal(*program, backend);
  return program;
}

}  // namespace strida
