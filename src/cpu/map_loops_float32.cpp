// The map loops on float32.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/map_loops_float32.cpp"
#include <hwy/foreach_target.h>

#include "cpu/map_loops-inl.h"

namespace strida::cpu::HWY_NAMESPACE {

MapLoop float32_loop(Op op) { return lanes::visit_formula<FormulaLoops, float>(op); }

}  // namespace strida::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(float32_loop);

MapLoop find_float32_loop(Op op) { return HWY_DYNAMIC_DISPATCH(float32_loop)(op); }

}  // namespace strida::cpu
#endif
