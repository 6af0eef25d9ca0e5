#pragma once

#include "gpu/kernels/region/arguments.hpp"

namespace strida::gpu {

inline constexpr int region_group_size = 256;

/// How a thread takes consecutive indices of one axis group together.
struct Vectorization {
  /// The widest that the accesses of `level` allow.
  Vectorization(const Region& region, const Dims& axes, Level level);
  /// Exactly `width`, with only the accesses that `runs` marks as vectors.
  Vectorization(int of_width, std::vector<Run> of_runs)
      : width(of_width), runs(std::move(of_runs)) {}

  void add_to_key(Launch& launch) const;

  int width = 1;
  std::vector<Run> runs;  ///< For each access.
};

/// One element of the region's space.
struct Lane {
  std::vector<AxisGroup::Place> places;
  /// False past the end. The places are in range regardless, but a vector load may give anything.
  Value is_valid;
};

/// The lanes from `first` along a group, each also at the places of `outer`.
std::vector<Lane> lanes_from(const AxisGroup& group, Value first, int width, const Lane& outer);

/// The values of a program's instructions for the lanes of one thread.
class Frame {
 public:
  Frame(const RegionArguments& arguments, std::vector<Lane> lanes,
        const Vectorization* vectorization = nullptr);

  /// Takes over what another frame knows, for values that are the same in both.
  void inherit(const Frame& outer);
  void set(int instruction, Values values) { values_[instruction] = std::move(values); }

  /// One value for each lane. Computes what it needs in the current block.
  Values get(int instruction);
  /// Computes all below `level` that exists before pass `pass`.
  void hoist(Level level, int pass);

  /// A vector may be stored whole only if its first lane is valid; see `Vectorization`.
  void store(const Store& store);

  Value address(int access, int lane) const;
  const std::vector<Lane>& lanes() const { return lanes_; }

 private:
  Run run_of(int access) const;
  /// One value if all lanes share it, else one for each.
  Values compute(const Instruction& instruction);
  Value compute_lane(const Instruction& instruction, int lane);
  Value argument(const Instruction& instruction, int index, int lane) const;

  const RegionArguments* arguments_;
  std::vector<Lane> lanes_;
  const Vectorization* vectorization_;
  std::vector<Values> values_;
};

/// How many elements a thread should take at once: enough to hide latency, as far as the program's
/// size allows.
int lanes_per_thread(const Program& program, int wanted);

}  // namespace strida::gpu
