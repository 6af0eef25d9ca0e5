// Makes a `MapLoop` of a formula. Included once for each Highway target.

#include <algorithm>

#include "core/error.hpp"
#include "cpu/lanes-inl.h"
#include "cpu/map_loop_parts.hpp"

HWY_BEFORE_NAMESPACE();
#include "graph/op_formulas-inl.h"

namespace strida::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = math::HWY_NAMESPACE;

static_assert(HWY_MAX_BYTES <= widest_vector_bytes);

template <class T, size_t count>
lanes::Lanes<T, count> load(const void* elements, size_t first) {
  return hn::LoadU(hn::CappedTag<T, count>(), static_cast<const T*>(elements) + first);
}

template <class T, size_t count>
void store(lanes::Lanes<T, count> values, void* elements, size_t first) {
  hn::StoreU(values.raw, hn::CappedTag<T, count>(), static_cast<T*>(elements) + first);
}

template <size_t bytes, size_t count>
void store(lanes::LaneMask<bytes, count> mask, void* elements, size_t first) {
  using Bools = lanes::Lanes<int8_t, count>;
  if constexpr (bytes == 1) {
    store(Bools(hn::IfThenElseZero(mask.raw, Bools(1).raw)), elements, first);
  } else {
    const auto narrow =
        hn::DemoteMaskTo(typename Bools::Tag(), typename decltype(mask)::Tag(), mask.raw);
    store(lanes::LaneMask<1, count>{narrow}, elements, first);
  }
}

/// The loop of `Function::of`, which takes lanes of `Operands` and gives a mask or lanes of `Out`.
template <class Function, bool unrolled, class Out, class... Operands>
struct Loop {
  static constexpr size_t lane_count =
      HWY_LANES(uint8_t) / std::max({sizeof(Out), sizeof(Operands)...});
  static constexpr size_t unrolled_count = 4 * lane_count;

  static void step(void* out, const void* const* operands, size_t first) {
    const auto with_positions = [&]<size_t... position>(std::index_sequence<position...>) {
      store(Function::of(load<Operands, lane_count>(operands[position], first)...), out, first);
    };
    with_positions(std::index_sequence_for<Operands...>());
  }

  HWY_FLATTEN static void run(void* out, const void* a, const void* b, const void* c,
                              size_t count) {
    const void* const operands[] = {a, b, c};
    size_t done = 0;
    if constexpr (unrolled) {
      for (; done + unrolled_count <= count; done += unrolled_count) {
        HWY_UNROLL(4)
        for (size_t i = 0; i < unrolled_count; i += lane_count) step(out, operands, done + i);
      }
    }
    for (; done + lane_count <= count; done += lane_count) step(out, operands, done);
    if (done < count) {
      finish_tail(out, a, b, c, count, run, {lane_count, sizeof(Out), {sizeof(Operands)...}});
    }
  }
};

/// Whether the result has the same bits for signed and unsigned integers, so one loop serves both.
constexpr bool ignores_sign(Op op) {
  constexpr Op ops[] = {
      Op::add,         Op::subtract,       Op::multiply,          Op::negative,    Op::positive,
      Op::square,      Op::equal,          Op::not_equal,         Op::bitwise_and, Op::bitwise_or,
      Op::bitwise_xor, Op::bitwise_invert, Op::bitwise_left_shift};
  return std::ranges::count(ops, op) > 0;
}

/// For `visit_formula`.
struct FormulaLoops {
  using Result = MapLoop;

  template <Op op, class T>
  static MapLoop visit() {
    using In = std::conditional_t<std::integral<T> && ignores_sign(op),
                                  math::UnsignedOfWidth<sizeof(T)>, T>;
    using Out = std::conditional_t<info(op).result == OpInfo::Result::boolean, uint8_t, In>;
    constexpr bool unrolled = info(op).cost == 1;
    if constexpr (info(op).arity == 1) {
      return Loop<lanes::Formula<op>, unrolled, Out, In>::run;
    } else if constexpr (info(op).arity == 2) {
      return Loop<lanes::Formula<op>, unrolled, Out, In, In>::run;
    } else {
      return Loop<lanes::Formula<op>, unrolled, Out, In, In, In>::run;
    }
  }
};

}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
