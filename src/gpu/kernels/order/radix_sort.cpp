// Each pass counts the digits of every chunk, scans the counts into first destinations, and moves
// the elements a tile at a time. No group waits for another.

#include "gpu/kernels/order/radix_sort.hpp"

#include <algorithm>
#include <optional>

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/group_scan.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

constexpr int radix = 1 << radix_bits;
constexpr int subgroups = 8;

int thread_count(const Abilities& device) { return subgroups * device.subgroup_size; }

int items_per_thread(const Abilities& device) {
  constexpr int roomy_bytes = 20 << 10;
  return device.software ? 4 : device.group_memory_bytes >= roomy_bytes ? 16 : 8;
}

/// The lowest digit of the job's offsets.
class Digits {
 public:
  Digits(Launch& launch, const RadixSort& job)
      : offsets_(launch, job.input.dtype, job.range, job.descending) {}
  Value of(Value bits) const { return offsets_.of(bits) & (radix - 1); }

 private:
  KeyOffsets offsets_;
};

/// Counts lie as [row, digit, chunk], which is the order of the output.
Value count_index(const ChunkFinder& chunks, const ChunkFinder::Chunk& chunk, Value digit) {
  return (chunk.row * radix + digit) * chunks.per_row() + chunk.part;
}

/// For each count, where its elements end in the output.
BufferRef find_ends(Runtime& runtime, const RadixSort& job, const Chunking& chunking) {
  constexpr int replicas = 8;  // a common digit would serialise a lone counter
  const int64_t size = chunking.groups() * radix;
  const BufferRef counted = runtime.allocate(size * itemsize(uint32));
  Launch launch(runtime, "radix_count");
  const Memory input = launch.input(*job.input.buffer, bits_dtype(job.input.dtype));
  const Memory counts = launch.output(*counted, uint32);
  const Digits digits(launch, job);
  const ChunkFinder chunks(launch, chunking);
  launch.run(chunking.groups(), radix, [&] {
    const auto chunk = chunks.find();
    const Memory counters = group_array(uint32, radix * replicas);
    clear(counters, radix * replicas);
    barrier();
    sweep(chunk.first, chunk.last, load_from(input), [&](Value, const Values& bits) {
      counters.atomic(Atomic::add, digits.of(bits[0]) * replicas + thread_index() % replicas, 1);
    });
    barrier();
    const Value digit = thread_index();
    const Variable total(Type::u32, 0);
    repeat(replicas, [&](Value replica) { total += counters.load(digit * replicas + replica); });
    counts.store(count_index(chunks, chunk, digit), total);
  });
  BufferRef ends = runtime.allocate(counted->bytes());
  scan(runtime, {Reduction::sum, uint32, 1, size, 1, counted.get(), ends.get()});
  return ends;
}

/// The lanes of the subgroup that hold the same digit.
Value lanes_with(Value digit) {
  const Variable peers(Type::u32, UINT32_MAX >> (32 - abilities().subgroup_size));
  repeat(radix_bits, [&](Value bit) {
    const Value is_set = (digit & (constant(Type::u32, 1) << bit)) != 0;
    const Value voters = ballot(is_set);
    peers = peers & select(is_set, voters, ~voters);
  });
  return peers;
}

/// Orders one tile after another by digit, through group memory so that the writes coalesce.
class TileSorter {
 public:
  /// `first_destination` gives where the group's first element of a digit goes.
  explicit TileSorter(const std::function<Value(Value digit)>& first_destination)
      : items_(items_per_thread(abilities())),
        digits_per_thread_(radix / group_size()),
        scratch_(group_array(uint32, std::max(size(), subgroups * radix))),
        displacements_(group_array(uint32, radix)) {
    for (int own = 0; own < digits_per_thread_; ++own) {
      next_destinations_.emplace_back(first_destination(own_digit(own)));
    }
  }

  int items() const { return items_; }
  int size() const { return items_ * group_size(); }

  /// Where a thread's item lies in the tile before sorting. Each subgroup has one stretch.
  Value source(int item) const {
    const int lanes = abilities().subgroup_size;
    return subgroup_index() * (items_ * lanes) + lane_index() + item * lanes;
  }
  /// Where it lies after `reorder`.
  static Value place(int item) { return thread_index() + item * group_size(); }
  Value destination(int item, Value digit) const {
    return displacements_.load(digit) + place(item);
  }

  /// The place of each item in a stable order.
  Values rank(const Values& digits) const {
    clear(scratch_, subgroups * radix);
    barrier();
    Values ranks;
    for (const Value digit : digits) ranks.push_back(rank_in_subgroup(digit));
    barrier();
    turn_counts_into_starts();
    barrier();
    for (int item = 0; item < items_; ++item) {
      ranks[item] = ranks[item] + scratch_.load(counter(subgroup_index(), digits[item]));
    }
    barrier();
    return ranks;
  }

  Values reorder(const Values& values, const Values& ranks) const {
    if (!is_wide(values[0].type())) return reorder_words(values, ranks, std::identity{});
    Values joined = reorder_words(values, ranks, low_word);
    const Values high = reorder_words(values, ranks, high_word);
    for (int item = 0; item < items_; ++item) joined[item] = join_words(joined[item], high[item]);
    return joined;
  }

 private:
  Value own_digit(int own) const { return thread_index() * digits_per_thread_ + own; }
  static Value counter(Value subgroup, Value digit) { return digit + subgroup * radix; }

  Value rank_in_subgroup(Value digit) const {
    const Value peers = lanes_with(digit);
    const Value lower_peers = count_ones(peers & ((constant(Type::u32, 1) << lane_index()) - 1));
    const Value index = counter(subgroup_index(), digit);
    const Value rank = scratch_.load(index) + lower_peers;
    subgroup_barrier();
    if_((peers >> lane_index()) == 1, [&] { scratch_.store(index, rank + 1); });
    subgroup_barrier();
    return rank;
  }

  void turn_counts_into_starts() const {
    const Variable total(Type::u32, 0);
    repeat(subgroups, [&](Value subgroup) {
      for (int own = 0; own < digits_per_thread_; ++own) {
        total += scratch_.load(counter(subgroup, own_digit(own)));
      }
    });
    const Variable start(group_scan(uint32, total, std::plus<Value>{}) - total);
    for (int own = 0; own < digits_per_thread_; ++own) {
      const Value displacement = next_destinations_[own] - start;
      displacements_.store(own_digit(own), displacement);
      repeat(subgroups, [&](Value subgroup) {
        const Value index = counter(subgroup, own_digit(own));
        const Value count = scratch_.load(index);
        scratch_.store(index, start);
        start += count;
      });
      next_destinations_[own] = displacement + start;
    }
  }

  Values reorder_words(const Values& values, const Values& ranks,
                       const std::function<Value(Value)>& word_of) const {
    for (int item = 0; item < items_; ++item) scratch_.store(ranks[item], word_of(values[item]));
    barrier();
    Values words(items_);
    for (int item = 0; item < items_; ++item) words[item] = scratch_.load(place(item));
    barrier();
    return words;
  }

  int items_, digits_per_thread_;
  Memory scratch_;        ///< A counter for each subgroup and digit, and later the tile itself.
  Memory displacements_;  ///< From a digit's places in the tile to its destinations.
  std::vector<Variable> next_destinations_;
};

/// The buffers of one pass.
struct Columns {
  Memory input;
  std::optional<Memory> output, payload_input, payload_output;
};

Columns bind_columns(Launch& launch, const RadixSort& job, DType carried) {
  const DType bits = bits_dtype(job.input.dtype);
  const Payload& payload = job.payload;
  Columns columns{launch.input(*job.input.buffer, bits)};
  if (job.output) columns.output = launch.output(*job.output, bits);
  if (payload.input) columns.payload_input = launch.input(*payload.input, carried);
  if (payload.output) columns.payload_output = launch.output(*payload.output, payload.dtype);
  return columns;
}

void move_tile(const TileSorter& tile, const Columns& columns, const Digits& digits,
               const ChunkFinder::Chunk& chunk, Value start) {
  const auto for_items = [&](const std::function<Value(int)>& make) {
    Values values(tile.items());
    for (int item = 0; item < tile.items(); ++item) values[item] = make(item);
    return values;
  };
  const Value filled = chunk.last - start;
  const auto source = [&](int item) { return start + min(tile.source(item), filled - 1); };

  const Values bits = for_items([&](int item) { return columns.input.load(source(item)); });
  // The padding of a last tile takes the highest digit, and so stays at the end.
  const Values ranks = tile.rank(for_items([&](int item) {
    return select(tile.source(item) < filled, digits.of(bits[item]), radix - 1);
  }));
  const Values sorted = tile.reorder(bits, ranks);
  const Values destinations =
      for_items([&](int item) { return tile.destination(item, digits.of(sorted[item])); });
  const auto write = [&](Memory output, const Values& values) {
    for (int item = 0; item < tile.items(); ++item) {
      if_(TileSorter::place(item) < filled, [&] {
        output.store(destinations[item], convert(values[item], register_type(output.dtype())));
      });
    }
  };

  if (columns.output) write(*columns.output, sorted);
  if (!columns.payload_output) return;
  const Values payload = for_items([&](int item) {
    return columns.payload_input ? columns.payload_input->load(source(item))
                                 : source(item) - chunk.row_start;
  });
  write(*columns.payload_output, tile.reorder(payload, ranks));
}

/// Sorts by the lowest digit. The payload arrives as `carried`, and may leave wider.
void sort_by_digit(Runtime& runtime, const RadixSort& job, DType carried) {
  // With short chunks the running groups write side by side, and so fill whole lines of memory.
  constexpr int64_t chunk_elements = 4096;
  const Abilities& device = runtime.abilities();
  const Chunking chunking{job.input.count, job.input.length, chunk_elements};
  const BufferRef found_ends = find_ends(runtime, job, chunking);

  Launch launch(runtime, "radix_move", job.output != nullptr, job.payload.input != nullptr,
                job.payload.output != nullptr);
  const Columns columns = bind_columns(launch, job, carried);
  const Memory ends = launch.input(*found_ends, uint32);
  const Digits digits(launch, job);
  const ChunkFinder chunks(launch, chunking);
  launch.run(chunking.groups(), thread_count(device), [&] {
    const auto chunk = chunks.find();
    const TileSorter tile([&](Value digit) {
      const Value index = count_index(chunks, chunk, digit);
      return select(index == 0, 0, ends.load(max(index, 1) - 1));
    });
    for_(chunk.first, chunk.last, tile.size(),
         [&](Value start) { move_tile(tile, columns, digits, chunk, start); });
  });
}

}  // namespace

void radix_sort(Runtime& runtime, const RadixSort& job) {
  const int64_t size = job.input.size();
  const DType carried = job.payload.input ? job.payload.dtype : uint32;
  RadixSort pass = job;
  BufferRef elements, payload;
  for (int bits = job.range.offset_bits(); bits > radix_bits; bits -= radix_bits) {
    const BufferRef next_elements = runtime.allocate(size * itemsize(job.input.dtype));
    const BufferRef next_payload =
        job.payload.output ? runtime.allocate(size * itemsize(carried)) : nullptr;
    pass.output = next_elements.get();
    pass.payload = {pass.payload.input, next_payload.get(), carried};
    sort_by_digit(runtime, pass, carried);
    elements = next_elements;
    payload = next_payload;
    pass.input.buffer = elements.get();
    pass.payload.input = payload.get();
    pass.range.shift += radix_bits;
  }
  pass.output = job.output;
  pass.payload = {pass.payload.input, job.payload.output, job.payload.dtype};
  sort_by_digit(runtime, pass, carried);
}

}  // namespace strida::gpu
