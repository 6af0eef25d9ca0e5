// The map loops on integers and bool.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/map_loops_integer.cpp"
#include <hwy/foreach_target.h>

#include "cpu/map_loops-inl.h"

namespace strida::cpu::HWY_NAMESPACE {

MapLoop integer_loop(Op op, DType dtype) {
  return visit_dtype(dtype, [op]<class T>(T) -> MapLoop {
    if constexpr (std::integral<T>) return lanes::visit_formula<FormulaLoops, T>(op);
    return nullptr;
  });
}

}  // namespace strida::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(integer_loop);

MapLoop find_integer_loop(Op op, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(integer_loop)(op, dtype);
}

}  // namespace strida::cpu
#endif
