#include "gpu/kernels/order/sweep.hpp"

#include <algorithm>
#include <bit>

namespace strida::gpu {
namespace {

constexpr int loads_in_flight = 8;
constexpr int software_loads_in_flight = 2;

}  // namespace

int threads_sharing(const Abilities& device, int bytes) {
  constexpr int bytes_per_thread = 32;
  if (device.software) return group_threads;
  const auto threads =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes / bytes_per_thread)));
  return std::clamp(threads, group_threads, device.max_group_size);
}

BufferRef allocate_zeros(Runtime& runtime, int64_t bytes) {
  BufferRef buffer = runtime.allocate(bytes);
  runtime.fill_with_zeros(*buffer);
  return buffer;
}

uint32_t read_word(Runtime& runtime, const Buffer& buffer, int64_t index) {
  uint32_t word = 0;
  runtime.download(buffer, index * itemsize(uint32), &word, sizeof word);
  return word;
}

void repeat(int count, const std::function<void(Value)>& body) {
  if (abilities().software) return for_(constant(Type::u32, 0), count, 1, body);
  for (int step = 0; step < count; ++step) body(constant(Type::u32, step));
}

void clear(Memory memory, Value count) {
  for_(thread_index(), count, group_size(), [&](Value index) { memory.store(index, 0); });
}

int64_t chunk_size(const Abilities& device, int64_t elements, int share, int64_t least,
                   int64_t most) {
  const int64_t even_share = ceil_div(elements, int64_t{device.processors} * share);
  return std::min(round_up(even_share, least), most);
}

ChunkFinder::ChunkFinder(Launch& launch, const Chunking& chunking)
    : per_row_(launch, chunking.per_row()),
      length_(launch.u32(chunking.length)),
      size_(launch.u32(chunking.size)) {}

ChunkFinder::Chunk ChunkFinder::find() const {
  const Value row = per_row_.quotient(group_index());
  const Value part = group_index() - row * per_row_.value();
  const Value row_start = row * length_;
  const Value first = row_start + part * size_;
  return {row, part, row_start, first, min(first + size_, row_start + length_)};
}

Load load_from(Memory memory) {
  return [memory](Value index) { return Values{memory.load(index)}; };
}

void sweep(Value first, Value last, const Load& load, const Use& use, const SweepOptions& options) {
  const int batch = abilities().software ? software_loads_in_flight : loads_in_flight;
  const Value team_size = options.team_size;
  for_(first + (thread_index() & (team_size - 1)), last, team_size * batch, [&](Value start) {
    if (options.proceed) if_(!options.proceed(), break_);
    std::vector<Values> loaded(batch);
    for (int item = 0; item < batch; ++item) {
      loaded[item] = load(min(start + team_size * item, last - 1));
    }
    for (int item = 0; item < batch; ++item) {
      const Value index = start + team_size * item;
      if_(index < last, [&] { use(index, loaded[item]); });
    }
  });
}

void for_each(Launch& launch, int64_t size, const Load& load, const Use& use) {
  constexpr int chunk = loads_in_flight * group_threads;
  const Value end = launch.u32(size);
  launch.run(ceil_div(size, chunk), group_threads, [&] {
    const Value first = group_index() * chunk;
    sweep(first, min(first + chunk, end), load, use);
  });
}

void for_each(Launch& launch, int64_t size, const std::function<void(Value)>& body) {
  const Value end = launch.u32(size);
  launch.run(ceil_div(size, group_threads), group_threads, [&] {
    const Value index = global_index();
    if_(index < end, [&] { body(index); });
  });
}

}  // namespace strida::gpu
