#include "gpu/kernels/order/cells.hpp"

#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

DType storage_of(const Abilities& device, Fold fold) {
  if (fold == Fold::max64) return uint64;
  const bool adds_floats = fold == Fold::add_float32 || fold == Fold::add_float64;
  return adds_floats && device.float_atomics ? float64 : uint32;
}

Value as_float(Value word) { return bitcast(word, Type::f32); }
Value as_word(Value number) { return bitcast(number, Type::u32); }

struct ExactSum {
  Value rounded, error;
};

/// Knuth's two-sum. An infinity or NaN has no error.
ExactSum add_exactly(Value a, Value b) {
  constexpr uint32_t exponent_bits = 0x7f800000;
  const Value rounded = opaque(a + b);
  const Value from_b = opaque(rounded - a);
  const Value error = opaque(a - opaque(rounded - from_b)) + opaque(b - from_b);
  const Value is_finite = (as_word(rounded) & exponent_bits) != exponent_bits;
  return {rounded, as_float(select(is_finite, as_word(error), 0))};
}

}  // namespace

bool has_fold(const Abilities& device, Fold fold) {
  if (fold == Fold::max64) return device.wide_atomics;
  return fold != Fold::add_float64 || device.float_atomics;
}

Cells Cells::output(const Abilities& device, Launch& launch, Fold fold, Buffer& buffer) {
  return {fold, launch.output(buffer, storage_of(device, fold))};
}

Cells Cells::input(const Abilities& device, Launch& launch, Fold fold, const Buffer& buffer) {
  return {fold, launch.input(buffer, storage_of(device, fold))};
}

Cells Cells::in_group(Fold fold, int count) {
  const DType storage = storage_of(abilities(), fold);
  const int elements = count * cell_bytes(fold) / itemsize(storage);
  const Memory memory = group_array(storage, elements);
  clear(memory, elements);
  Cells cells(fold, memory);
  cells.read_first();
  return cells;
}

void Cells::update(Value cell, Value value) const {
  if (fold_ == Fold::max32 || fold_ == Fold::max64) {
    const auto raise = [&] { memory_.atomic(Atomic::max, cell, value); };
    return reads_first_ ? if_(value > memory_.load(cell), raise) : raise();
  }
  if (cell_bytes(fold_) == itemsize(memory_.dtype())) {
    memory_.atomic(Atomic::add, cell, convert(value, register_type(memory_.dtype())));
  } else if (fold_ == Fold::add64) {
    add_with_carry(cell, value);
  } else {
    add_to_float_pair(cell, value);
  }
}

Value Cells::load(Value cell) const {
  if (cell_bytes(fold_) == itemsize(memory_.dtype())) return memory_.load(cell);
  const Value first = memory_.load(cell * 2);
  const Value second = memory_.load(cell * 2 + 1);
  return fold_ == Fold::add64 ? join_words(first, second) : as_float(first) + as_float(second);
}

void Cells::add_with_carry(Value cell, Value value) const {
  const Value low = low_word(value);
  const Value low_total = memory_.atomic(Atomic::add, cell * 2, low) + low;
  const Value high = high_word(value) + select(low_total < low, 1, 0);
  if_(high != 0, [&] { memory_.atomic(Atomic::add, cell * 2 + 1, high); });
}

// A thread takes the total out, adds to it and puts it back; whatever that displaces is its next
// addend. Contending threads thus merge each other's work, where compare-exchange would redo it.
void Cells::add_to_float_pair(Value cell, Value value) const {
  const auto exchange = [&](int half, Value word) {
    return memory_.atomic(Atomic::exchange, cell * 2 + half, word);
  };
  const Variable high(as_word(value));
  const Variable low(Type::u32, 0);
  while_([&] { return is_touched(as_float(high | low)); },
         [&] {
           const Value taken_high = as_float(exchange(0, 0));
           const Value taken_low = as_float(exchange(1, 0));
           const ExactSum highs = add_exactly(taken_high, as_float(high));
           const Value lows = opaque(highs.error + taken_low + as_float(low));
           const ExactSum total = add_exactly(highs.rounded, lows);
           high = exchange(0, as_word(total.rounded));
           low = exchange(1, as_word(total.error));
         });
}

Value is_touched(Value total) {
  if (!is_float(total.type())) return total != 0;
  return (bitcast(total, is_wide(total.type()) ? Type::u64 : Type::u32) << 1) != 0;
}

}  // namespace strida::gpu
