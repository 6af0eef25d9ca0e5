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

/// Scans adjacent elements, and gives their total.
template <Op op, class T>
Running<T> scan_row(T* output, const T* input, int64_t length, Running<T> total) {
  const hn::ScalableTag<Running<T>> d;
  constexpr int64_t lanes = hn::MaxLanes(d);
  auto carry = hn::Set(d, total);
  int64_t index = 0;
  for (; index + lanes <= length; index += lanes) {
    const auto scanned = scan_lanes<op>(d, load_running(d, input + index));
    if (output != nullptr) store_running(d, combine<op>(carry, scanned), output + index);
    carry = combine<op>(carry, hn::BroadcastLane<lanes - 1>(scanned));
  }
  for (total = hn::GetLane(carry); index < length; ++index) {
    total = combine_scalars<op, Running<T>>(total, input[index]);
    if (output != nullptr) output[index] = static_cast<T>(total);
  }
  return total;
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
void scan_piece(T* output, const T* input, const ScanBlock& block, Running<T>* totals) {
  // More steps at once would crowd a cache set when the pitch is a power of two.
  constexpr int64_t steps_at_once = 2;
  constexpr int64_t narrow_steps_at_once = 16;
  constexpr int64_t narrow = 32;
  if (block.pitch == 1) {
    totals[0] = scan_row<op>(output, input, block.length, totals[0]);
    return;
  }
  const int64_t steps = block.pitch < narrow ? narrow_steps_at_once : steps_at_once;
  for (int64_t step = 0; step < block.length; step += steps) {
    const int64_t offset = step * block.pitch;
    scan_columns<op>(hn::ScalableTag<Running<T>>{}, output != nullptr ? output + offset : nullptr,
                     input + offset, block, std::min(steps, block.length - step), totals);
  }
}

template <Op op, class T>
void scan_block(const ScanBlock& block) {
  auto* saved = static_cast<Running<T>*>(block.totals);
  Running<T> totals[ScanBlock::width_limit];
  const auto* input = static_cast<const T*>(block.input);
  if (block.output == nullptr) {
    std::fill_n(totals, block.width, identity<op, Running<T>>());
    scan_piece<op, T>(nullptr, input, block, totals);
    std::copy_n(totals, block.width, saved + block.earlier * block.width);
    return;
  }
  for (int64_t piece = 0; piece < block.count; ++piece) {
    for (int64_t column = 0; column < block.width; ++column) {
      Running<T> total = identity<op, Running<T>>();
      for (int64_t before = 0; before < block.earlier; ++before) {
        total = combine_scalars<op>(total, saved[before * block.width + column]);
      }
      totals[column] = total;
    }
    const int64_t offset = piece * block.length * block.pitch;
    scan_piece<op>(static_cast<T*>(block.output) + offset, input + offset, block, totals);
  }
}

ScanLoop scan_loop_for(Reduction reduction, DType dtype) {
  return visit_summable(dtype, [&]<class T>(T) -> ScanLoop {
    return reduction == Reduction::sum ? scan_block<Op::add, T> : scan_block<Op::multiply, T>;
  });
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(scan_loop_for);

ScanLoop find_scan_loop(Reduction reduction, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(scan_loop_for)(reduction, dtype);
}

}  // namespace strida::cpu
#endif
