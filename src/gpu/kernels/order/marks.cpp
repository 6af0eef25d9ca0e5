#include "gpu/kernels/order/marks.hpp"

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {

Marks number_marks(Runtime& runtime, Launch& launch, int64_t size,
                   const std::function<Value(Value)>& is_marked) {
  const BufferRef marked = runtime.allocate(size * itemsize(uint32));
  const Memory flags = launch.output(*marked, uint32);
  for_each(
      launch, size, [&](Value index) { return Values{is_marked(index)}; },
      [&](Value index, const Values& flag) { flags.store(index, select(flag[0], 1, 0)); });
  const BufferRef running = runtime.allocate(marked->bytes());
  scan(runtime, {Reduction::sum, uint32, 1, size, 1, marked.get(), running.get()});
  return {running, read_word(runtime, *running, size - 1)};
}

Marks number_nonzero(Runtime& runtime, const Buffer& words) {
  Launch launch(runtime, "mark_nonzero");
  const Memory input = launch.input(words, uint32);
  return number_marks(runtime, launch, words.bytes() / itemsize(uint32),
                      [&](Value index) { return input.load(index) != 0; });
}

void for_each_mark(Launch& launch, const Marks& marks,
                   const std::function<void(Value, Value)>& body) {
  const Memory running = launch.input(*marks.running, uint32);
  for_each(
      launch, marks.running->bytes() / itemsize(uint32),
      [&](Value index) {
        return Values{select(index == 0, 0, running.load(max(index, 1) - 1)), running.load(index)};
      },
      [&](Value index, const Values& counts) {
        if_(counts[0] != counts[1], [&] { body(index, counts[0]); });
      });
}

}  // namespace strida::gpu
