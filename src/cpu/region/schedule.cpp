#include "cpu/region/schedule.hpp"

#include <algorithm>
#include <map>

namespace strida::cpu {
namespace {

using Kind = Instruction::Kind;

class Scheduler {
 public:
  Scheduler(const Program& program, bool keeps_elements)
      : program_(program),
        keeps_elements_(keeps_elements),
        values_(program.instructions.size()),
        reducer_of_(program.instructions.size()) {
    schedule_.row_phases.resize(program.passes + 1);
    schedule_.element_phases.resize(program.passes);
  }

  Schedule build() && {
    for (pass_ = 0; pass_ <= program_.passes; ++pass_) {
      emit_pass();
      if (keeps_elements_) continue;
      for (auto& by_level : values_) by_level[static_cast<int>(Level::element)] = 0;
    }
    return std::move(schedule_);
  }

 private:
  const Instruction& at(int index) const { return program_.instructions[index]; }
  int& value_of(int index, Level level) { return values_[index][static_cast<int>(level)]; }
  Level effective(Level level) const {
    return program_.passes == 0 ? std::min(level, Level::row) : level;
  }

  bool reads_indices_in_place(const Instruction& instruction) const {
    return instruction.kind == Kind::gather && at(instruction.arguments[0]).kind == Kind::load;
  }
  bool accumulates_now(const Instruction& instruction) const {
    return instruction.kind == Kind::reduce && instruction.stage == pass_ + 1;
  }
  bool stores_now(const Store& store) const {
    const bool each_element = effective(store.level) == Level::element;
    return pass_ == (each_element ? at(store.value).stage : program_.passes);
  }

  /// The instructions that this pass needs and that no register holds yet.
  std::vector<bool> missing_instructions() {
    std::vector<bool> missing(values_.size());
    const auto need = [&](int index) {
      missing[index] = value_of(index, effective(at(index).level)) == 0;
    };
    for (const Store& store : program_.stores) {
      if (stores_now(store)) need(store.value);
    }
    for (int index = static_cast<int>(missing.size()) - 1; index >= 0; --index) {
      const Instruction& instruction = at(index);
      const bool uses_arguments = instruction.kind == Kind::reduce
                                      ? accumulates_now(instruction)
                                      : missing[index] && !reads_indices_in_place(instruction);
      if (!uses_arguments) continue;
      std::for_each_n(instruction.arguments.begin(), instruction.argument_count, need);
    }
    return missing;
  }

  void emit_pass() {
    const std::vector<bool> missing = missing_instructions();
    for (int index = 0; index < std::ssize(missing); ++index) {
      if (missing[index]) emit_instruction(index);
      if (accumulates_now(at(index))) emit_accumulation(index);
    }
    for (const Store& store : program_.stores) {
      if (stores_now(store)) emit_store(store);
    }
  }

  Schedule::Phase& phase_of(Level level) {
    if (level == Level::uniform) return schedule_.setup;
    return (level == Level::row ? schedule_.row_phases : schedule_.element_phases)[pass_];
  }

  int emit(Step step, int cost = 1) {
    const bool runs_once = step.kind == Step::Kind::fill;
    if (!runs_once && step.level == effective(Level::element)) schedule_.cost += cost;
    step.value = schedule_.value_count++;
    phase_of(runs_once ? Level::uniform : step.level).push_back(step);
    return step.value;
  }

  /// An instruction's value at its own level or above.
  int operand(int index, Level level) {
    const Level own = effective(at(index).level);
    int& value = value_of(index, level);
    if (value != 0) return value;
    return value = emit({.kind = own == Level::uniform ? Step::Kind::fill : Step::Kind::spread,
                         .level = level,
                         .width = itemsize(at(index).dtype),
                         .arguments = {value_of(index, own)}});
  }

  void emit_instruction(int index) {
    constexpr Step::Kind step_kinds[] = {Step::Kind::constant, Step::Kind::load,
                                         Step::Kind::position, Step::Kind::gather,
                                         Step::Kind::map,      Step::Kind::total};
    constexpr int gather_cost = 16;
    const Instruction& instruction = at(index);
    Step step{.kind = step_kinds[static_cast<int>(instruction.kind)],
              .level = effective(instruction.level),
              .width = itemsize(instruction.dtype),
              .slot = instruction.slot};
    int cost = 1;
    if (instruction.kind == Kind::reduce) {
      step.slot = reducer_of_[index];
    } else if (reads_indices_in_place(instruction)) {
      step.index_access = at(instruction.arguments[0]).slot;
    } else {
      for (int place = 0; place < instruction.argument_count; ++place) {
        step.arguments[place] = operand(instruction.arguments[place], step.level);
      }
    }
    if (instruction.kind == Kind::gather) {
      step.index_width = itemsize(program_.operand_dtype(instruction));
      cost = gather_cost;
    } else if (instruction.kind == Kind::map) {
      step.loop =
          find_map_loop(instruction.op, program_.operand_dtype(instruction), instruction.dtype);
      cost = info(instruction.op).cost;
    }
    value_of(index, step.level) = emit(step, cost);
  }

  void emit_accumulation(int index) {
    const Instruction& instruction = at(index);
    const DType dtype = program_.operand_dtype(instruction);
    reducer_of_[index] = static_cast<int>(schedule_.reducers.size());
    schedule_.reducers.push_back(
        {find_reduce_loops(instruction.reduction, dtype), itemsize(dtype),
         gives_position(instruction.reduction) ? instruction.slot : Step::none});
    emit({.kind = Step::Kind::accumulate,
          .level = Level::element,
          .width = itemsize(dtype),
          .slot = reducer_of_[index],
          .arguments = {operand(instruction.arguments[0], Level::element)}});
  }

  void emit_store(const Store& store) {
    const Level level = std::max(effective(store.level), Level::row);
    const int value = operand(store.value, level);
    Schedule::Phase& phase = phase_of(level);
    const auto maker = std::ranges::find(phase, value, &Step::value);
    if (maker != phase.end()) maker->destination = store.access;
    const int width = itemsize(at(store.value).dtype);
    if (Step* last = phase.empty() ? nullptr : &phase.back();
        last != nullptr && last->kind == Step::Kind::store && last->width == width &&
        last->second_slot == Step::none) {
      last->second_slot = store.access;
      last->arguments[1] = value;
      return;
    }
    emit({.kind = Step::Kind::store,
          .level = level,
          .width = width,
          .slot = store.access,
          .arguments = {value}});
  }

  const Program& program_;
  const bool keeps_elements_;
  Schedule schedule_;
  int pass_ = 0;
  /// By instruction and level, the value that holds it; 0 for none.
  std::vector<std::array<int, 3>> values_;
  std::vector<int> reducer_of_;
};

std::vector<Step*> steps_in_order(Schedule& schedule) {
  std::vector<Step*> steps;
  const auto append = [&](Schedule::Phase& phase) {
    for (Step& step : phase) steps.push_back(&step);
  };
  append(schedule.setup);
  for (size_t pass = 0; pass < schedule.row_phases.size(); ++pass) {
    append(schedule.row_phases[pass]);
    if (pass < schedule.element_phases.size()) append(schedule.element_phases[pass]);
  }
  return steps;
}

/// Whether the register serves one tile only. The others may keep their contents for the next.
bool is_temporary(const Step& step) {
  using enum Step::Kind;
  return step.level != Level::uniform &&
         (step.kind == map || step.kind == gather || step.kind == position);
}

bool needs_register(const Step& step) {
  using enum Step::Kind;
  return step.kind != constant && step.kind != accumulate && step.kind != total &&
         step.kind != store;
}

void mark_twin_loads(Schedule::Phase& phase) {
  for (size_t place = 0; place + 1 < phase.size(); ++place) {
    const auto is_plain_load = [](const Step& step) {
      return step.kind == Step::Kind::load && step.destination == Step::none;
    };
    phase[place].has_twin = is_plain_load(phase[place]) && is_plain_load(phase[place + 1]) &&
                            phase[place].width == phase[place + 1].width;
  }
}

/// Gives each step a register, reusing those of the same level and width whose values are dead.
void assign_registers(Schedule& schedule) {
  const std::vector<Step*> steps = steps_in_order(schedule);
  std::vector<const Step*> maker(schedule.value_count);
  std::vector<const Step*> last_user(schedule.value_count);
  for (const Step* step : steps) {
    maker[step->value] = step;
    for (const int argument : step->arguments) last_user[argument] = step;
  }
  std::map<std::pair<Level, int>, std::vector<int>> unused;
  for (Step* step : steps) {
    for (const int argument : step->arguments) {
      if (argument == 0 || last_user[argument] != step || !is_temporary(*maker[argument])) continue;
      const Step& dead = *maker[argument];
      unused[{dead.level, dead.width}].push_back(dead.register_offset);
      last_user[argument] = nullptr;
    }
    if (!needs_register(*step)) continue;
    std::vector<int>& candidates = unused[{step->level, step->width}];
    if (is_temporary(*step) && !candidates.empty()) {
      step->register_offset = candidates.back();
      candidates.pop_back();
    } else {
      int& bytes = schedule.register_bytes[static_cast<int>(step->level)];
      step->register_offset = bytes;
      bytes += step->width;
    }
  }
}

}  // namespace

Schedule make_schedule(const Program& program, bool keeps_elements) {
  Schedule schedule = Scheduler(program, keeps_elements).build();
  std::ranges::for_each(schedule.row_phases, mark_twin_loads);
  std::ranges::for_each(schedule.element_phases, mark_twin_loads);
  assign_registers(schedule);
  return schedule;
}

}  // namespace strida::cpu
