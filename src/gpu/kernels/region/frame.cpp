#include "gpu/kernels/region/frame.hpp"

#include <algorithm>
#include <bit>

#include "core/layout.hpp"
#include "gpu/kernels/elementwise.hpp"

namespace strida::gpu {
namespace {

using Kind = Instruction::Kind;

constexpr int vector_bytes = 16;
constexpr int word_bytes = 4;
/// Of all the copies of a program in one kernel, in the planner's cost units.
constexpr int code_budget = 768;

/// Whether a vector store's last, ragged vector falls only on the buffer's padding.
bool may_overrun(const Region& region, const Access& store, DType dtype, const Dims& axes) {
  return permuted(region.shape, axes).product() == region.shape.product() &&
         (reach(region.shape, store.strides, store.offset).last + 1) * itemsize(dtype) ==
             store.buffer->bytes();
}

}  // namespace

Vectorization::Vectorization(const Region& region, const Dims& axes, Level level) {
  const std::vector<AccessRole> roles = access_roles(region);
  const int count = static_cast<int>(roles.size());
  std::vector<bool> is_stored_here(count);
  int widest = 1;
  int narrowest_store = word_bytes;
  for (const Store& store : region.program->stores) {
    is_stored_here[store.access] = store.level == level;
    if (store.level == level)
      narrowest_store = std::min(narrowest_store, itemsize(roles[store.access].dtype));
  }
  for (int access = 0; access < count; ++access) {
    if (run_along(region, access, axes, 1) == Run::vector)
      widest = std::max(widest, itemsize(roles[access].dtype));
  }

  const auto try_width = [&](int candidate, bool loads_may_scatter) {
    width = candidate;
    runs.clear();
    const bool is_ragged = permuted(region.shape, axes).product() % width != 0;
    for (int access = 0; access < count; ++access) {
      const Access& of = region.accesses[access];
      runs.push_back(run_along(region, access, axes, width));
      const bool is_fine =
          is_stored_here[access]
              ? runs.back() == Run::vector &&
                    (!is_ragged || may_overrun(region, of, roles[access].dtype, axes))
              : runs.back() != Run::scattered || of.buffer == nullptr || loads_may_scatter;
      if (!is_fine && width > 1) return false;
    }
    return true;
  };
  // Narrow stores are worth a whole word even when the loads then go one by one.
  const int word = word_bytes / narrowest_store;
  for (int wide = std::max(lanes_per_thread(*region.program, vector_bytes / widest), word);
       wide > word; wide /= 2) {
    if (try_width(wide, false)) return;
  }
  if (!try_width(word, true)) try_width(1, true);
}

void Vectorization::add_to_key(Launch& launch) const {
  std::string key(1, static_cast<char>(width));
  for (const Run run : runs) append_to_key(key, run);
  launch.specialise(key);
}

std::vector<Lane> lanes_from(const AxisGroup& group, Value first, int width, const Lane& outer) {
  std::vector<Lane> lanes(width, outer);
  // A vector past the end moves back to the last whole one, so that it stays aligned.
  const Value last = group.size() - 1;
  const Value start = min(first, last & ~static_cast<uint32_t>(width - 1));
  for (int lane = 0; lane < width; ++lane) {
    lanes[lane].places.push_back(group.place(lane == 0 ? start : min(start + lane, last)));
    lanes[lane].is_valid = outer.is_valid & (first + lane < group.size());
  }
  return lanes;
}

Frame::Frame(const RegionArguments& arguments, std::vector<Lane> lanes,
             const Vectorization* vectorization)
    : arguments_(&arguments),
      lanes_(std::move(lanes)),
      vectorization_(vectorization),
      values_(arguments.program.instructions.size()) {}

void Frame::inherit(const Frame& outer) {
  for (size_t index = 0; index < values_.size(); ++index) {
    if (!outer.values_[index].empty()) values_[index] = outer.values_[index];
  }
}

Values Frame::get(int instruction) {
  const std::vector<Instruction>& instructions = arguments_->program.instructions;
  std::vector<bool> is_needed(instruction + 1);
  is_needed[instruction] = true;
  for (int index = instruction; index >= 0; --index) {
    if (!values_[index].empty()) is_needed[index] = false;
    for (int argument = 0; is_needed[index] && argument < instructions[index].argument_count;
         ++argument) {
      is_needed[instructions[index].arguments[argument]] = true;
    }
  }
  for (int index = 0; index <= instruction; ++index) {
    if (is_needed[index]) values_[index] = compute(instructions[index]);
  }
  const Values& known = values_[instruction];
  return known.size() == 1 ? Values(lanes_.size(), known[0]) : known;
}

void Frame::hoist(Level level, int pass) {
  const std::vector<Instruction>& instructions = arguments_->program.instructions;
  for (size_t index = 0; index < instructions.size(); ++index) {
    if (instructions[index].level < level && instructions[index].stage <= pass)
      get(static_cast<int>(index));
  }
}

Run Frame::run_of(int access) const {
  return vectorization_ != nullptr && lanes_.size() > 1 ? vectorization_->runs[access]
                                                        : Run::scattered;
}

Value Frame::address(int access, int lane) const {
  Value total = arguments_->accesses[access].offset;
  for (const AxisGroup::Place& place : lanes_[lane].places)
    total = total + place.group->displacement(place, access);
  return total;
}

Value Frame::argument(const Instruction& instruction, int index, int lane) const {
  const Values& values = values_[instruction.arguments[index]];
  return values[values.size() == 1 ? 0 : lane];
}

Values Frame::compute(const Instruction& instruction) {
  if (instruction.kind == Kind::map && instruction.op == Op::random_bits) {
    return random_bits(values_[instruction.arguments[0]], argument(instruction, 1, 0));
  }
  const int width = static_cast<int>(lanes_.size());
  bool varies = false;
  if (instruction.kind != Kind::constant && instruction.kind != Kind::map) {
    if (run_of(instruction.slot) == Run::vector) {
      return arguments_->accesses[instruction.slot].memory->load_vector(
          address(instruction.slot, 0), width);
    }
    varies = run_of(instruction.slot) != Run::constant;
  }
  for (int index = 0; index < instruction.argument_count; ++index) {
    varies |= values_[instruction.arguments[index]].size() > 1;
  }
  Values values;
  for (int lane = 0; lane < (varies ? width : 1); ++lane)
    values.push_back(compute_lane(instruction, lane));
  return values;
}

Value Frame::compute_lane(const Instruction& instruction, int lane) {
  if (instruction.kind == Kind::constant) return arguments_->constants[instruction.slot];
  if (instruction.kind == Kind::map) {
    Values operands;
    for (int index = 0; index < instruction.argument_count; ++index)
      operands.push_back(argument(instruction, index, lane));
    return apply(instruction.op, arguments_->program.operand_dtype(instruction), instruction.dtype,
                 operands);
  }
  const RegionArguments::BoundAccess& access = arguments_->accesses[instruction.slot];
  Value position = address(instruction.slot, lane);
  if (instruction.kind == Kind::position) return access.origin + convert(position, Type::i64);
  if (instruction.kind == Kind::gather) {
    const Value index = select(lanes_[lane].is_valid, argument(instruction, 0, lane), 0);
    position = position + convert((*access.check)(index).index, Type::u32) * access.gather_stride;
  }
  return access.memory->load(position);
}

void Frame::store(const Store& store) {
  const Values values = get(store.value);
  const Memory& memory = *arguments_->accesses[store.access].memory;
  if (run_of(store.access) == Run::vector) {
    if_(lanes_[0].is_valid, [&] { memory.store_vector(address(store.access, 0), values); });
    return;
  }
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    if_(lanes_[lane].is_valid,
        [&] { memory.store(address(store.access, static_cast<int>(lane)), values[lane]); });
  }
}

int lanes_per_thread(const Program& program, int wanted) {
  int cost = 1;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.level != Level::uniform)
      cost += instruction.kind == Kind::map ? info(instruction.op).cost : 2;
  }
  return std::clamp(static_cast<int>(std::bit_floor(static_cast<unsigned>(code_budget / cost))), 1,
                    wanted);
}

}  // namespace strida::gpu
