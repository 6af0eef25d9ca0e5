#pragma once

#include <functional>

#include "gpu/builder/abilities.hpp"
#include "gpu/builder/value.hpp"

// Control flow and cooperation between the threads of the kernel being built.

namespace strida::gpu {

/// Of the device that the kernel is for.
const Abilities& abilities();

/// Threads in each group of this kernel.
int group_size();

// Each is a u32. The grid has one axis, of any length.
Value thread_index();  ///< Within the group.
Value group_index();
Value group_count();
Value global_index();  ///< `group_index() * group_size() + thread_index()`.

using Block = std::function<void()>;

void if_(Value condition, const Block& then, const Block& otherwise = {});
/// `condition` is evaluated before each round.
void while_(const std::function<Value()>& condition, const Block& body);
/// `for (i = first; i < last; i += step)`. To unroll, write a C++ loop instead.
void for_(Value first, Value last, Value step, const std::function<void(Value)>& body);
void break_();

/// Waits for the group, and orders its accesses to group memory. All of its threads must get here.
void barrier();

// A subgroup is `abilities().subgroup_size` threads with consecutive indices, at most 32. Where the
// device has none they are emulated with barriers, so the whole group must make these calls
// together, as for `barrier`.
Value lane_index();
Value subgroup_index();
/// A u32 with the bit of each lane whose condition holds.
Value ballot(Value condition);
/// The `value`, of any type, that `lane` holds.
Value shuffle(Value value, Value lane);
/// Orders a subgroup's accesses to group memory.
void subgroup_barrier();

}  // namespace strida::gpu
