#include "cpu/scan_loops.hpp"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scan_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/combine-inl.h"

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using Running = std::conditional_t<std::is_same_v<T, float>, double, T>;

template <Op op, class T>
T combine_scalars(T a, T b) {
  return op == Op::add ? a + b : a * b;
}

template <class D, class T>
HWY_INLINE hn::Vec<D> load_running(D d, const T* from) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>{}, from));
  } else {
    return hn::LoadU(d, from);
  }
}

template <class D, class T>
HWY_INLINE void store_running(D /*d*/, hn::Vec<D> values, T* to) {
  const hn::Rebind<T, D> stored;
  if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(hn::DemoteTo(stored, values), stored, to);
  } else {
    hn::StoreU(values, stored, to);
  }
}

template <Op op, size_t distance = 1, class D>
HWY_INLINE hn::Vec<D> scan_lanes(D d, hn::Vec<D> values) {
  if constexpr (distance >= hn::MaxLanes(D{})) {
    return values;
  } else {
    const auto neutral = hn::Set(d, identity<op, hn::TFromD<D>>());
    const auto earlier =
        hn::IfThenElse(hn::FirstN(d, distance), neutral, hn::SlideUpLanes(d, values, distance));
    return scan_lanes<op, 2 * distance>(d, combine<op>(earlier, values));
  }
}

template <Op op, class T>
Running<T> total_of_row(const T* input, int64_t length) {
  const hn::ScalableTag<Running<T>> d;
  constexpr int64_t lanes = hn::MaxLanes(d);
  auto totals = hn::Set(d, identity<op, Running<T>>());
  int64_t index = 0;
  for (; index + 2 * lanes <= length; index += 2 * lanes) {
    totals = combine<op>(totals, combine<op>(load_running(d, input + index),
                                             load_running(d, input + index + lanes)));
  }
  Running<T> total = fold_lanes<op>(d, totals);
  for (; index < length; ++index) total = combine_scalars<op, Running<T>>(total, input[index]);
  return total;
}

template <Op op, class T>
HWY_INLINE void scan_row(T* output, const T* input, int64_t length, Running<T> total) {
  const hn::ScalableTag<Running<T>> d;
  constexpr int64_t lanes = hn::MaxLanes(d);
  int64_t index = 0;
  if (length >= lanes) {
    auto carry = hn::Set(d, total);
    for (; index + lanes <= length; index += lanes) {
      const auto scanned = scan_lanes<op>(d, load_running(d, input + index));
      store_running(d, combine<op>(carry, scanned), output + index);
      carry = combine<op>(carry, hn::BroadcastLane<lanes - 1>(scanned));
    }
    total = hn::GetLane(carry);
  }
  for (; index < length; ++index) {
    total = combine_scalars<op, Running<T>>(total, input[index]);
    output[index] = static_cast<T>(total);
  }
}

/// Takes a few steps in each of the columns from `column` on, with ever narrower vectors.
template <Op op, class D, class T>
HWY_INLINE void scan_columns(D d, T* output, const T* input, const ScanBlock& block, int64_t steps,
                             Running<T>* totals, int64_t column = 0) {
  constexpr int64_t lanes = hn::MaxLanes(D{});
  const int64_t pitch = block.pitch;
  for (; column + lanes <= block.width; column += lanes) {
    auto total = hn::LoadU(d, totals + column);
    for (int64_t step = 0, index = column; step < steps; ++step, index += pitch) {
      total = combine<op>(total, load_running(d, input + index));
      if (output != nullptr) store_running(d, total, output + index);
    }
    hn::StoreU(total, d, totals + column);
  }
  if constexpr (lanes > 1) {
    scan_columns<op>(hn::Half<D>{}, output, input, block, steps, totals, column);
  }
}

template <Op op, class T>
void scan_strip(T* output, const T* input, const ScanBlock& block, Running<T>* totals) {
  // Wide strips take few steps at once, which would crowd a cache set if the pitch is a power of 2.
  constexpr int64_t narrow = 32;
  constexpr int64_t many_steps = 16;
  const int64_t steps = block.pitch < narrow ? many_steps : 2;
  for (int64_t step = 0; step < block.length; step += steps) {
    const int64_t offset = step * block.pitch;
    scan_columns<op>(hn::ScalableTag<Running<T>>{}, output != nullptr ? output + offset : nullptr,
                     input + offset, block, std::min(steps, block.length - step), totals);
  }
}

template <Op op, class T>
void total_block(const ScanBlock& block) {
  const auto* input = static_cast<const T*>(block.input);
  Running<T> totals[ScanBlock::width_limit];
  if (block.pitch == 1) {
    totals[0] = total_of_row<op>(input, block.length);
  } else {
    std::fill_n(totals, block.width, identity<op, Running<T>>());
    scan_strip<op, T>(nullptr, input, block, totals);
  }
  std::copy_n(totals, block.width,
              static_cast<Running<T>*>(block.totals) + block.earlier * block.width);
}

template <Op op, class T>
void scan_block(const ScanBlock& block) {
  const auto start_of = [&](int64_t column) {
    const auto* saved = static_cast<const Running<T>*>(block.totals);
    Running<T> total = identity<op, Running<T>>();
    for (int64_t part = 0; part < block.earlier; ++part) {
      total = combine_scalars<op>(total, saved[part * block.width + column]);
    }
    return total;
  };
  const auto* input = static_cast<const T*>(block.input);
  auto* output = static_cast<T*>(block.output);
  const int64_t piece_size = block.length * block.pitch;
  const int64_t end = block.count * piece_size;
  if (block.pitch == 1) {
    const Running<T> start = start_of(0);
    for (int64_t offset = 0; offset < end; offset += piece_size) {
      scan_row<op>(output + offset, input + offset, piece_size, start);
    }
    return;
  }
  Running<T> totals[ScanBlock::width_limit];
  for (int64_t offset = 0; offset < end; offset += piece_size) {
    for (int64_t column = 0; column < block.width; ++column) totals[column] = start_of(column);
    scan_strip<op>(output + offset, input + offset, block, totals);
  }
}

template <Op op, class T>
constexpr ScanLoops scan_loops{total_block<op, T>, scan_block<op, T>};

ScanLoops scan_loops_for(Reduction reduction, DType dtype) {
  return visit_summable(dtype, [&]<class T>(T) {
    return reduction == Reduction::sum ? scan_loops<Op::add, T> : scan_loops<Op::multiply, T>;
  });
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(scan_loops_for);

ScanLoops find_scan_loops(Reduction reduction, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(scan_loops_for)(reduction, dtype);
}

}  // namespace strida::cpu
#endif
