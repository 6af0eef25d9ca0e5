#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/survey.hpp"

namespace strida {

inline constexpr int no_slot = -1;

/// A region as planned: without buffers, anchored offsets or constants.
struct PlannedRegion {
  /// What an access is bound to at a run.
  struct Source {
    enum class Role : uint8_t { load, gather, position, store };
    Role role;
    int slot;  ///< The node whose buffer it is.
    int anchor = Survey::no_offset;
    int gather_slot = no_slot;
  };

  std::unique_ptr<Program> program;
  Region region;
  std::vector<Source> sources;
  std::vector<int> constant_slots;
};

/// One pass over memory: fused work, or a node that has a kernel of its own.
struct Step {
  /// The update, kernel or output node that this step computes, if that is what it does.
  int slot = no_slot;
  /// Several where a join cuts the work into boxes, each with its own inputs.
  std::vector<PlannedRegion> regions;
  /// The nodes that the regions store, operands first.
  std::vector<int> results;

  /// An input that nothing reads afterwards, whose buffer the last result may take.
  int donor = no_slot;
  /// For a step that changes its first input: a copy, for when that input must stay as it is.
  std::unique_ptr<Program> copy;
};

struct Plan {
  std::vector<Step> steps;
  /// The nodes that check indices; each has a fault slot, by its place here.
  std::vector<int> checked_slots;
  /// Stored here, and still referred to afterwards.
  std::vector<int> surviving_slots;
  /// Computed only in registers, though a handle refers to them.
  std::vector<int> dropped_slots;
};

/// Decides which nodes are stored, and fuses the rest into their consumers.
Plan make_plan(const Survey& survey, Backend& backend, bool fuse);

/// Runs the plan, and turns each node that it stores into data.
void run_plan(const Plan& plan, const Survey& survey, Backend& backend);

std::string describe(const Plan& plan, const Survey& survey);

}  // namespace strida
