#include <algorithm>

#include "core/layout.hpp"
#include "gpu/kernels/region/frame.hpp"
#include "gpu/kernels/region/launches.hpp"

namespace strida::gpu {

void launch_map(Runtime& runtime, const Region& block) {
  const Dims axes = axis_range(0, block.shape.size());
  const Vectorization vectorization(block, axes, Level::row);
  const int width = vectorization.width;

  // Each thread keeps 16 bytes of a store in flight, which is what it takes to fill the memory bus.
  const int stored_bytes =
      itemsize(block.program->instructions[block.program->stores[0].value].dtype);
  const int wanted_lanes = axes.empty() ? 1 : std::max(16 / stored_bytes, 4);
  const int most_rounds =
      runtime.abilities().software ? 2 : 4;  // there compiling costs more than running
  const int rounds =
      std::clamp(lanes_per_thread(*block.program, wanted_lanes) / width, 1, most_rounds);

  Launch launch(runtime, "map", rounds);
  vectorization.add_to_key(launch);
  const RegionArguments arguments(launch, runtime.abilities(), block);
  const AxisGroup elements(launch, block, axes);
  const int per_round = region_group_size * width;
  launch.run(ceil_div(block.shape.product(), per_round * rounds), region_group_size, [&] {
    const Lane everywhere{{}, constant(Type::boolean, true)};
    Frame uniform(arguments, {everywhere});
    uniform.hoist(Level::row, 0);
    const Value first = group_index() * (per_round * rounds) + thread_index() * width;
    std::vector<Frame> frames;
    for (int round = 0; round < rounds; ++round) {
      Frame& frame = frames.emplace_back(
          arguments, lanes_from(elements, first + round * per_round, width, everywhere),
          &vectorization);
      frame.inherit(uniform);
      for (const Store& store : arguments.program.stores) frame.get(store.value);
    }
    for (Frame& frame : frames) {
      for (const Store& store : arguments.program.stores) frame.store(store);
    }
  });
}

}  // namespace strida::gpu
