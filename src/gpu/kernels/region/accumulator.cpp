#include "gpu/kernels/region/accumulator.hpp"

#include "gpu/kernels/elementwise.hpp"
#include "gpu/kernels/order/keys.hpp"

namespace strida::gpu {
namespace {

Value to_word_pair(Value value) {
  if (is_wide(value.type())) return bitcast(value, Type::u64);
  return convert(
      value.type() == Type::boolean ? convert(value, Type::u32) : bitcast(value, Type::u32),
      Type::u64);
}

Value from_word_pair(Value bits, Type type) {
  if (is_wide(type)) return bitcast(bits, type);
  return type == Type::boolean ? low_word(bits) != 0 : bitcast(low_word(bits), type);
}

Partial choose_between(Value condition, const Partial& a, const Partial& b) {
  Partial chosen{select(condition, a.value, b.value)};
  if (a.position) chosen.position = select(condition, *a.position, *b.position);
  return chosen;
}

}  // namespace

Accumulator::Accumulator(Reduction reduction, DType operand, Type position_type)
    : reduction_(reduction),
      operand_(operand),
      dtype_(gives_position(reduction) && is_floating(operand) ? key_dtype(operand) : operand),
      position_type_(position_type) {}

Value Accumulator::term(Value element) const {
  if (dtype_ == operand_) return element;
  const Value bits = bitcast(element, register_type(dtype_));
  const Value key = float_key(operand_, bits);
  return reduction_ == Reduction::argmax ? key : select(is_nan_bits(operand_, bits), 0, key);
}

Partial Accumulator::identity() const {
  Partial neutral{constant(register_type(dtype_), identity_of(reduction_, dtype_))};
  if (gives_position(reduction_)) neutral.position = ~constant(position_type_, 0);
  return neutral;
}

Partial Accumulator::only_if(Value condition, const Partial& partial) const {
  return choose_between(condition, partial, identity());
}

Partial Accumulator::merge(const Partial& a, const Partial& b) const {
  if (!gives_position(reduction_)) return {combine(reduction_, dtype_, a.value, b.value)};
  const Value is_better = apply(reduction_ == Reduction::argmax ? Op::greater : Op::less, dtype_,
                                bool_, {a.value, b.value});
  return choose_between(is_better | ((a.value == b.value) & (*a.position < *b.position)), a, b);
}

Partial Accumulator::merge_all(std::vector<Partial> partials) const {
  for (size_t count = partials.size(); count > 1; count = (count + 1) / 2) {
    for (size_t index = 0; index < count; index += 2) {
      partials[index / 2] =
          index + 1 < count ? merge(partials[index], partials[index + 1]) : partials[index];
    }
  }
  return partials[0];
}

// Butterflies: both threads of a pair merge the same two partials, so they agree to the last bit.
Partial Accumulator::merge_across_team(Partial partial, int size, int spacing,
                                       const std::function<Memory()>& scratch) const {
  const int shuffle_reach = abilities().subgroups ? abilities().subgroup_size : 1;
  for (; size > 1 && spacing < shuffle_reach; size /= 2, spacing *= 2) {
    Partial other{shuffle(partial.value, lane_index() ^ spacing)};
    if (partial.position) other.position = shuffle(*partial.position, lane_index() ^ spacing);
    partial = merge(partial, other);
  }
  constexpr int fan_in = 8;
  for (; size > 1; size /= fan_in, spacing *= fan_in) {
    const int count = std::min(size, fan_in);
    const Memory exchange = scratch();
    barrier();  // the last reader of the scratch is done
    save(exchange, thread_index(), group_size(), partial);
    barrier();
    const Value first = thread_index() & ~static_cast<uint32_t>((count - 1) * spacing);
    std::vector<Partial> members;
    for (int member = 0; member < count; ++member)
      members.push_back(restore(exchange, first + member * spacing, group_size()));
    partial = merge_all(members);
  }
  return partial;
}

void Accumulator::save(const Memory& memory, Value index, Value stride,
                       const Partial& partial) const {
  memory.store(index, to_word_pair(partial.value));
  if (partial.position) memory.store(index + stride, convert(*partial.position, Type::u64));
}

Partial Accumulator::restore(const Memory& memory, Value index, Value stride) const {
  Partial partial{from_word_pair(memory.load(index), register_type(dtype_))};
  if (gives_position(reduction_))
    partial.position = convert(memory.load(index + stride), position_type_);
  return partial;
}

}  // namespace strida::gpu
