// A census is a mask's `Marks`, whose two buffers are its notes.

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/marks.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {

Census census(Runtime& runtime, const Rows& mask) {
  Launch launch(runtime, "mark_true");
  const Memory flags = launch.input(*mask.buffer, bool_);
  const Marks marks =
      number_marks(runtime, launch, mask.length, [&](Value index) { return flags.load(index); });
  return {marks.size, marks.count, {marks.masks, marks.running}};
}

void compact(Runtime& runtime, const CompactCall& call) {
  const Census& counted = *call.census;
  const Marks marks{counted.length, counted.count, counted.notes[0], counted.notes[1]};
  const DType bits = unsigned_of_width(call.element_bytes);
  Launch launch(runtime, call.values != nullptr ? "compact_values" : "compact_positions");
  const Memory output = launch.output(*call.output, bits);
  if (call.values != nullptr) {
    return for_each_mark(launch, marks, launch.input(*call.values, bits),
                         [&](Value, Value place, Value element) { output.store(place, element); });
  }
  const MarkReader reader(launch, marks);
  const auto load = [&](Value index) {
    return Values{reader.is_marked(index), reader.number(index)};
  };
  for_each(launch, marks.size, load, [&](Value index, const Values& mark) {
    if_(mark[0], [&] { output.store(mark[1], convert(index, Type::u64)); });
  });
}

}  // namespace strida::gpu
