#include "cpu/region/reduce_loops.hpp"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/region/reduce_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/combine-inl.h"

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

/// Combines adjacent vectors as a tree, which hides latency and keeps rounding errors small.
template <Op op, int count, class D>
HWY_INLINE hn::Vec<D> fold_vectors(D d, const hn::TFromD<D>* from) {
  if constexpr (count == 1) {
    return hn::LoadU(d, from);
  } else {
    return combine<op>(fold_vectors<op, count / 2>(d, from),
                       fold_vectors<op, count / 2>(d, from + count / 2 * hn::MaxLanes(d)));
  }
}

template <Op op, class T>
void fold(void* results, const void* tile, int64_t rows, int64_t length) {
  const hn::ScalableTag<T> d;
  constexpr int64_t lanes = hn::MaxLanes(d);
  constexpr int tree = 8;
  const auto neutral = hn::Set(d, identity<op, T>());
  const int64_t whole = length / lanes * lanes;
  const T* row = static_cast<const T*>(tile);
  for (int64_t done = 0; done < rows; ++done, row += length) {
    auto total = hn::LoadNOr(neutral, d, row + whole, length - whole);
    int64_t index = 0;
    for (; index + 4 * tree * lanes <= whole; index += 4 * tree * lanes) {
      total = combine<op>(total, fold_vectors<op, 4 * tree>(d, row + index));
    }
    for (; index + tree * lanes <= whole; index += tree * lanes) {
      total = combine<op>(total, fold_vectors<op, tree>(d, row + index));
    }
    for (; index < whole; index += lanes) total = combine<op>(total, hn::LoadU(d, row + index));
    static_cast<T*>(results)[done] = fold_lanes<op>(d, total);
  }
}

template <class V>
HWY_INLINE auto is_nan(V values) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::IsNaN(values);
  } else {
    return hn::MaskFalse(hn::DFromV<V>{});
  }
}

/// The first or last index of `wanted`. A row with a NaN in it is searched only for NaN.
template <class D, class T>
int64_t find(D d, const T* row, int64_t length, T wanted, bool backwards) {
  constexpr int64_t lanes = hn::MaxLanes(D{});
  const int64_t last = length - lanes;
  if constexpr (lanes > 1) {
    if (last < 0) return find(hn::CappedTag<T, 1>{}, row, length, wanted, backwards);
  }
  for (int64_t searched = 0; searched < length; searched += lanes) {
    const int64_t index = backwards ? last - std::min(searched, last) : std::min(searched, last);
    const auto values = hn::LoadU(d, row + index);
    const auto matches = hn::Or(hn::Eq(values, hn::Set(d, wanted)), is_nan(values));
    if (hn::AllFalse(d, matches)) continue;
    return index + (backwards ? hn::FindLastTrue(d, matches) : hn::FindFirstTrue(d, matches));
  }
  return 0;
}

template <class T>
void locate(int64_t* positions, const void* wanted, const void* tile, int64_t rows, int64_t length,
            int64_t step) {
  for (int64_t row = 0; row < rows; ++row) {
    positions[row] = step * find(hn::ScalableTag<T>{}, static_cast<const T*>(tile) + row * length,
                                 length, static_cast<const T*>(wanted)[row], step < 0);
  }
}

/// A mask over values, as one over as many positions.
template <class D, class Wide>
HWY_INLINE hn::Mask<Wide> widen(Wide wide, D d, hn::Mask<D> mask) {
  if constexpr (sizeof(hn::TFromD<D>) == sizeof(int64_t)) {
    return hn::RebindMask(wide, mask);
  } else {
    return hn::PromoteMaskTo(wide, d, mask);
  }
}

template <Op op, class Wide, class T>
HWY_INLINE void keep_best_at(Wide wide, T* values, int64_t* positions, const Partial& candidates,
                             int64_t index) {
  const hn::Rebind<T, Wide> d;
  const auto held = hn::LoadU(d, values + index);
  const auto offered = hn::LoadU(d, static_cast<const T*>(candidates.values) + index);
  const auto held_at = hn::LoadU(wide, positions + index);
  auto offered_at = hn::Set(wide, candidates.shift);
  if (candidates.positions != nullptr) {
    offered_at = hn::Add(offered_at, hn::LoadU(wide, candidates.positions + index));
  }
  const auto best = combine<op>(held, offered);
  const auto held_is_best = widen(wide, d, hn::Or(hn::Eq(held, best), is_nan(held)));
  const auto offered_is_best = widen(wide, d, hn::Or(hn::Eq(offered, best), is_nan(offered)));
  const auto stays = hn::And(held_is_best, hn::Lt(held_at, offered_at));
  hn::StoreU(best, d, values + index);
  hn::StoreU(hn::IfThenElse(hn::AndNot(stays, offered_is_best), offered_at, held_at), wide,
             positions + index);
}

template <Op op, class T>
void keep_best(void* values, int64_t* positions, const Partial& partial, int64_t count) {
  const hn::ScalableTag<int64_t> wide;
  constexpr int64_t lanes = hn::MaxLanes(wide);
  const Partial candidates = partial;  // a copy, which the stores cannot alias
  T* best = static_cast<T*>(values);
  int64_t index = 0;
  for (; index + lanes <= count; index += lanes) {
    keep_best_at<op>(wide, best, positions, candidates, index);
  }
  for (; index < count; ++index) {
    keep_best_at<op>(hn::CappedTag<int64_t, 1>{}, best, positions, candidates, index);
  }
}

template <Op op, class T>
ReduceLoops extreme_loops() {
  return {.fold = fold<op, T>, .locate = locate<T>, .keep_best = keep_best<op, T>};
}

ReduceLoops loops_for(Op op, DType operand) {
  if (op == Op::add || op == Op::multiply) {
    return visit_summable(operand, [&]<class T>(T) {
      return ReduceLoops{.fold = op == Op::add ? fold<Op::add, T> : fold<Op::multiply, T>};
    });
  }
  return visit_dtype(operand, [&]<class Stored>(Stored) {
    using T = std::conditional_t<std::is_same_v<Stored, bool>, uint8_t, Stored>;
    return op == Op::minimum ? extreme_loops<Op::minimum, T>() : extreme_loops<Op::maximum, T>();
  });
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(loops_for);

ReduceLoops find_reduce_loops(Reduction reduction, DType operand) {
  const Op op = combining_op(reduction);
  ReduceLoops loops = HWY_DYNAMIC_DISPATCH(loops_for)(op, operand);
  loops.combine = find_map_loop(op, operand, operand);
  return loops;
}

}  // namespace strida::cpu
#endif
