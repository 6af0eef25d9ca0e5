#include "core/error.hpp"
#include "plan/plan.hpp"

namespace strida {
namespace {

std::string counted(size_t count, std::string_view noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_region(const PlannedRegion& planned) {
  const Region& region = planned.region;
  size_t loads = 0;
  std::string operations;
  for (const Instruction& instruction : planned.program->instructions) {
    using enum Instruction::Kind;
    loads += instruction.kind == load ? 1 : 0;
    if (instruction.kind == load || instruction.kind == constant) continue;
    operations += operations.empty() ? "" : ", ";
    operations += instruction.kind == map      ? info(instruction.op).name
                  : instruction.kind == reduce ? to_string(instruction.reduction)
                  : instruction.kind == gather ? "gather"
                                               : "iota";
  }
  std::string space = to_string(region.shape.slice(0, region.row_rank));
  if (const int passes = planned.program->passes; passes > 0) {
    space +=
        text(", reducing {}", to_string(region.shape.slice(region.row_rank, region.shape.size())));
    if (passes > 1) space += text(" in {} passes", passes);
  }
  return text("{}: {} [{}, {}]", space, operations.empty() ? "copy" : operations,
              counted(loads, "load"), counted(planned.program->stores.size(), "store"));
}

}  // namespace

std::string describe(const Plan& plan, const Survey& survey) {
  size_t kernels = 0;
  std::string lines;
  for (const Step& step : plan.steps) {
    if (!step.regions.empty()) {
      lines += text("\n{}. {}", ++kernels, step.slot == no_slot ? "fused" : "write");
      if (step.regions.size() > 1) lines += text(" in {} boxes", step.regions.size());
      for (const PlannedRegion& planned : step.regions) {
        lines += (step.regions.size() > 1 ? "\n   " : " ") + describe_region(planned);
      }
    } else if (const auto& kernel = survey.node(step.slot).kernel) {
      lines += text("\n{}. {}", ++kernels, kernel->description);
    }
  }
  return text("{} on {}{}", counted(kernels, "kernel"), to_string(survey.node(0).device), lines);
}

}  // namespace strida
