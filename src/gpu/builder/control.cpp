#include "gpu/builder/control.hpp"

#include "core/layout.hpp"
#include "gpu/builder/pairs.hpp"
#include "gpu/builder/recorder.hpp"

namespace strida::gpu {
namespace {

void mark(Opcode opcode, const Values& operands = {}) { emit(opcode, Type::u32, operands); }

void record_block(const Block& block) {
  Recorder::current().open_block();
  block();
  Recorder::current().close_block();
}

int subgroup_count() { return ceil_div(group_size(), abilities().subgroup_size); }

/// Each lane sets or clears its own bit of a shared word, which thus needs no clearing.
Value emulated_ballot(Value condition) {
  std::optional<Memory>& ballots = Recorder::current().ballots;
  if (!ballots) ballots = group_array(uint32, subgroup_count());
  const Value subgroup = subgroup_index();
  const Value bit = 1 << lane_index();
  if_(
      condition, [&] { ballots->atomic(Atomic::bit_or, subgroup, bit); },
      [&] { ballots->atomic(Atomic::bit_and, subgroup, ~bit); });
  barrier();
  const Value bits = ballots->load(subgroup);
  barrier();
  const int size = abilities().subgroup_size;
  if (size == word_bits && group_size() % size == 0) return bits;
  const Value lanes = min(group_size() - subgroup * size, size);
  return bits & (UINT32_MAX >> (word_bits - lanes));
}

Value emulated_shuffle(Value word, Value lane) {
  const int size = abilities().subgroup_size;
  std::optional<Memory>& words = Recorder::current().shuffled_words;
  if (!words) words = group_array(uint32, subgroup_count() * size);
  words->store(thread_index(), word);
  barrier();
  const Value result = words->load(subgroup_index() * size + lane % size);
  barrier();
  return result;
}

}  // namespace

const Abilities& abilities() { return Recorder::current().abilities; }
int group_size() { return Recorder::current().kernel.group_size; }

Value thread_index() { return Recorder::current().leaf(Opcode::thread_index, Type::u32); }
Value group_index() { return Recorder::current().leaf(Opcode::group_index, Type::u32); }
Value group_count() { return Recorder::argument(Type::u32, Kernel::group_count_word); }
Value global_index() { return group_index() * group_size() + thread_index(); }

void if_(Value condition, const Block& then, const Block& otherwise) {
  mark(Opcode::begin_if, {with_type(condition, Type::boolean)});
  record_block(then);
  if (otherwise) {
    mark(Opcode::begin_else);
    record_block(otherwise);
  }
  mark(Opcode::end_block);
}

void while_(const std::function<Value()>& condition, const Block& body) {
  mark(Opcode::begin_loop);
  ++Recorder::current().loop_depth;
  record_block([&] {
    if_(!condition(), break_);
    body();
  });
  --Recorder::current().loop_depth;
  mark(Opcode::end_block);
}

void for_(Value first, Value last, Value step, const std::function<void(Value)>& body) {
  unify({&first, &last, &step});
  const Variable counter(first);
  while_([&] { return counter < last; },
         [&] {
           const Value index = counter;
           body(index);
           counter = index + step;
         });
}

void break_() {
  if (Recorder::current().loop_depth == 0) reject_kernel("break_ is outside any loop");
  mark(Opcode::exit_loop);
}

void barrier() { mark(Opcode::barrier); }

Value lane_index() { return thread_index() % abilities().subgroup_size; }
Value subgroup_index() { return thread_index() / abilities().subgroup_size; }

Value ballot(Value condition) {
  condition = with_type(condition, Type::boolean);
  if (!abilities().subgroups) return emulated_ballot(condition);
  return emit(Opcode::ballot, Type::u32, {condition});
}

Value shuffle(Value value, Value lane) {
  const Type type = value.type();
  lane = convert(lane, Type::u32);
  if (type == Type::boolean) return shuffle(convert(value, Type::u32), lane) != 0;
  const Value bits = bitcast(value, unsigned_type(type));
  const auto shuffle_word = [&](Value word) {
    if (!abilities().subgroups) return emulated_shuffle(word, lane);
    return emit(Opcode::shuffle, Type::u32, {word, lane});
  };
  return bitcast(is_wide(type) ? pairs::wordwise(bits, shuffle_word) : shuffle_word(bits), type);
}

void subgroup_barrier() {
  mark(abilities().subgroups ? Opcode::subgroup_barrier : Opcode::barrier);
}

int subgroup_emulation_bytes(const Abilities& device) {
  constexpr int alignment = 256;
  const int words = device.max_group_size + device.max_group_size / device.subgroup_size;
  return device.subgroups ? 0 : round_up(words * word_bytes, alignment);
}

}  // namespace strida::gpu
