#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/survey.hpp"

namespace strida {

inline constexpr int no_slot = -1;

/// One kernel of a plan: a fused region, or a node that has a kernel of its own.
struct Step {
  /// What each access of the region is bound to at a run.
  struct Source {
    enum class Role : uint8_t { load, gather, position, store };
    Role role;
    int slot;  ///< The node whose buffer it is.
    int anchor = Survey::no_offset;
    int gather_slot = no_slot;
  };

  /// The update, kernel or output node that this step computes, if that is what it does.
  int slot = no_slot;

  std::unique_ptr<Program> program;
  Region region;  ///< Without buffers, anchored offsets or constants.
  std::vector<Source> sources;
  std::vector<int> constant_slots;

  /// An input that nothing reads afterwards, whose buffer the first result may take.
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
