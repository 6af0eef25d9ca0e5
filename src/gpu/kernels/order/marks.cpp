#include "gpu/kernels/order/marks.hpp"

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {

Marks number_marks(Runtime& runtime, Launch& launch, int64_t size,
                   const std::function<Value(Value)>& is_marked) {
  const int items = runtime.abilities().software ? 1 : 8;
  const int64_t words = ceil_div(size, runtime.abilities().subgroup_size);
  const auto allocate_words = [&] { return runtime.allocate(words * itemsize(uint32)); };
  Marks marks{.size = size, .masks = allocate_words(), .running = allocate_words()};
  const BufferRef counted = allocate_words();
  const Memory masks = launch.output(*marks.masks, uint32);
  const Memory counts = launch.output(*counted, uint32);
  const Value end = launch.u32(size);
  launch.run(ceil_div(size, items * group_threads), group_threads, [&] {
    const auto index_of = [&](int item) {
      return (group_index() * items + item) * group_threads + thread_index();
    };
    Values flags(items);
    for (int item = 0; item < items; ++item) flags[item] = is_marked(min(index_of(item), end - 1));
    for (int item = 0; item < items; ++item) {
      const Value inside = index_of(item) < end;
      const Value mask = ballot(inside & flags[item]);
      if_(inside & (lane_index() == 0), [&] {
        const Value word = index_of(item) / abilities().subgroup_size;
        masks.store(word, mask);
        counts.store(word, count_ones(mask));
      });
    }
  });
  scan(runtime, {Reduction::sum, uint32, 1, words, 1, counted.get(), marks.running.get()});
  marks.count = read_word(runtime, *marks.running, words - 1);
  return marks;
}

Marks number_nonzero(Runtime& runtime, const Buffer& words) {
  Launch launch(runtime, "mark_nonzero");
  const Memory input = launch.input(words, uint32);
  return number_marks(runtime, launch, words.bytes() / itemsize(uint32),
                      [&](Value index) { return input.load(index) != 0; });
}

MarkReader::MarkReader(Launch& launch, const Marks& marks)
    : masks_(launch.input(*marks.masks, uint32)), running_(launch.input(*marks.running, uint32)) {}

Value MarkReader::bits_from(Value index) const {
  const int lanes = abilities().subgroup_size;
  return masks_.load(index / lanes) >> (index % lanes);
}

Value MarkReader::number(Value index) const {
  return running_.load(index / abilities().subgroup_size) - count_ones(bits_from(index) >> 1) - 1;
}

void for_each_mark(Launch& launch, const Marks& marks, Memory source,
                   const std::function<void(Value, Value, Value)>& body) {
  const MarkReader reader(launch, marks);
  const auto load = [&](Value index) {
    return Values{reader.is_marked(index), reader.number(index), source.load(index)};
  };
  for_each(launch, marks.size, load, [&](Value index, const Values& loaded) {
    if_(loaded[0], [&] { body(index, loaded[1], loaded[2]); });
  });
}

}  // namespace strida::gpu
