// The map loops on float64.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/map_loops_float64.cpp"
#include <hwy/foreach_target.h>

#include "cpu/map_loops-inl.h"

namespace strida::cpu::HWY_NAMESPACE {

MapLoop float64_loop(Op op) { return lanes::visit_formula<FormulaLoops, double>(op); }

}  // namespace strida::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(float64_loop);

MapLoop find_float64_loop(Op op) { return HWY_DYNAMIC_DISPATCH(float64_loop)(op); }

}  // namespace strida::cpu
#endif
