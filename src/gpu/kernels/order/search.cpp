// Binary search whose first steps stay in group memory. The sorted elements are cut into 2^depth
// segments, as if the last element went on for ever, and the keys that part them are cached.

#include <algorithm>
#include <bit>

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/keys.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

/// More would leave room for fewer groups on a processor.
constexpr int most_cache_bytes = 16 << 10;
constexpr int chunks_per_processor = 16;
constexpr int64_t longest_chunk = 1 << 15;

/// The cache is a heap: node 1 is the root, and the children of `n` are `2n` and `2n + 1`. So each
/// level is spread over all banks. This gives the number of segments before a node.
Value segments_before(Value node, Value depth) {
  const Value level = 31 - leading_zeros(node);
  return ((node * 2 + 1) << (depth - 1 - level)) - (constant(Type::u32, 1) << depth);
}

}  // namespace

void search(Runtime& runtime, const SearchCall& call) {
  const DType dtype = call.sorted.dtype;
  const int64_t count = call.needles.length;
  const Chunking chunking{
      1, count,
      chunk_size(runtime.abilities(), count, chunks_per_processor, group_threads, longest_chunk)};
  const int cache_size = static_cast<int>(std::bit_floor<unsigned>(
                             std::min(most_cache_bytes, runtime.abilities().group_memory_bytes))) /
                         itemsize(dtype);
  const auto segments = static_cast<int64_t>(std::bit_floor<uint64_t>(
      std::min<int64_t>({cache_size, chunking.size, 2 * call.sorted.length})));

  Launch launch(runtime, "search", call.after_equals);
  const Memory sorted = launch.input(*call.sorted.buffer, bits_dtype(dtype));
  const Memory needles = launch.input(*call.needles.buffer, bits_dtype(dtype));
  const Memory places = launch.output(*call.output, uint64);
  const Keys keys(launch, dtype);
  const ChunkFinder chunks(launch, chunking);
  const Value length = launch.u32(call.sorted.length);
  const Value leaves = launch.u32(segments);
  const Value segment_size = launch.u32(call.sorted.length / segments + 1);
  launch.run(chunking.groups(), group_threads, [&] {
    const auto key_before = [&](Value place) {
      return keys.of(sorted.load(min(place, length) - 1));
    };
    const Value depth = trailing_zeros(leaves);
    const Memory cache = group_array(key_dtype(dtype), cache_size);
    for_(thread_index() + 1, leaves, group_size(), [&](Value node) {
      cache.store(node, key_before(segments_before(node, depth) * segment_size));
    });
    barrier();

    const auto chunk = chunks.find();
    for_(chunk.first + thread_index(), chunk.last, group_size(), [&](Value index) {
      const Value needle = keys.of(needles.load(index));
      const auto passes = [&](Value key) {
        return call.after_equals ? key <= needle : key < needle;
      };
      const Variable node(Type::u32, 1);
      while_([&] { return node < leaves; },
             [&] { node = select(passes(cache.load(node)), node * 2 + 1, node * 2); });
      const Variable place((node - leaves) * segment_size);
      const Variable candidates(segment_size);
      const auto halve = [&] {
        const Value half = candidates >> 1;
        place = select(passes(key_before(place + half)), place + half, place);
        candidates = candidates - half;
      };
      while_([&] { return candidates > 1; }, halve);
      places.store(index, convert(min(place, length), Type::u64));
    });
  });
}

}  // namespace strida::gpu
