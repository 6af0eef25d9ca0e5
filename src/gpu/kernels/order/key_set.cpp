#include "gpu/kernels/order/key_set.hpp"

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/marks.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

/// A nonzero word that stands for a key, since not every device has wider atomics. It is one more
/// than the key's offset where that fits, or else than the position of an element with that key.
class Tags {
 public:
  Tags(Launch& launch, const Rows& input, const KeyRange& range)
      : holds_offset_(range.last_offset() < UINT32_MAX),
        elements_(launch.input(*input.buffer, bits_dtype(input.dtype))),
        offsets_(launch, input.dtype, range) {
    launch.specialise(holds_offset_ ? "offset tags" : "position tags");
  }

  Memory elements() const { return elements_; }
  const Keys& keys() const { return offsets_.keys(); }

  Value of(Value position, Value bits) const {
    return (holds_offset_ ? offsets_.of(bits) : position) + 1;
  }
  Value bits_of(Value tag) const {
    return holds_offset_ ? offsets_.bits_of(tag - 1) : keys().bits_of(key_at(tag - 1));
  }
  /// Whether `tag`, which may be 0, stands for the key of `bits`.
  Value matches(Value tag, Value bits) const {
    if (holds_offset_) return tag == offsets_.of(bits) + 1;
    return (tag != 0) & (key_at(max(tag, 1) - 1) == keys().of(bits));
  }

 private:
  Value key_at(Value position) const { return keys().of(elements_.load(position)); }

  bool holds_offset_;
  Memory elements_;
  KeyOffsets offsets_;
};

/// An open-addressed table of tags that estimates how full it is.
class Table {
 public:
  Table(Launch& launch, Buffer& table, Buffer& crowding, int64_t slots)
      : tags_(launch.output(table, uint32)),
        crowding_(launch.output(crowding, uint32)),
        slots_(launch.u32(slots)),
        most_crowding_(launch.u32(most_crowding(slots))) {}

  /// Past this the table is useless. It is reached when about 40% of the slots are taken.
  static int64_t most_crowding(int64_t slots) { return slots / sampling * 2 / 5; }

  /// Calls `give_up` in place of inserting when the table is crowded.
  void insert(const Tags& tags, Value position, Value bits, const Block& give_up) const {
    const Variable slot(hash_slot(tags.keys().of(bits), slots_));
    const Variable is_done(Type::boolean, false);
    for_(constant(Type::u32, 0), most_probes, 1, [&](Value) {
      const Variable seen(tags_.load(slot));
      if_(seen == 0, [&] {
        if_(crowding_.load(0) > most_crowding_, break_);
        seen = tags_.compare_exchange(slot, 0, tags.of(position, bits));
        if_((seen == 0) & (slot % sampling == 0), [&] { crowding_.atomic(Atomic::add, 0, 1); });
      });
      is_done = (seen == 0) | tags.matches(seen, bits);
      if_(is_done, break_);
      slot = next_slot(slot, slots_);
    });
    if_(!is_done, [&] {
      if_(crowding_.load(0) <= most_crowding_,
          [&] { crowding_.atomic(Atomic::max, 0, most_crowding_ + 1); });
      give_up();
    });
  }

 private:
  static constexpr int sampling = 64;  ///< One slot in so many counts, so few threads contend.
  static constexpr int most_probes = 96;

  Memory tags_, crowding_;
  Value slots_, most_crowding_;
};

/// False if the table got crowded.
bool insert_all(Runtime& runtime, const Rows& input, const KeyRange& range, Buffer& table_buffer,
                int64_t slots) {
  constexpr int chunks_per_processor = 16;
  constexpr int64_t shortest_chunk = 4096;
  constexpr int64_t longest_chunk = 1 << 16;
  const int recent_slots = runtime.abilities().group_memory_bytes > 16 << 10 ? 4096 : 2048;
  const Chunking chunking{1, input.size(),
                          chunk_size(runtime.abilities(), input.size(), chunks_per_processor,
                                     shortest_chunk, longest_chunk)};
  const BufferRef crowding = allocate_zeros(runtime, itemsize(uint32));
  Launch launch(runtime, "key_set_insert");
  const Tags tags(launch, input, range);
  const Table table(launch, table_buffer, *crowding, slots);
  const ChunkFinder chunks(launch, chunking);
  launch.run(chunking.groups(),
             threads_sharing(runtime.abilities(), recent_slots * itemsize(uint32)), [&] {
               // Keys that the group has just inserted need no second trip to the table.
               const Memory recent = group_array(uint32, recent_slots);
               clear(recent, recent_slots);
               barrier();
               const Variable is_crowded(Type::boolean, false);
               const auto insert = [&](Value position, const Values& loaded) {
                 const Value bits = loaded[0];
                 const Value slot =
                     hash_slot(tags.keys().of(bits), constant(Type::u32, recent_slots));
                 if_(!(is_crowded | tags.matches(recent.load(slot), bits)), [&] {
                   recent.store(slot, tags.of(position, bits));
                   table.insert(tags, position, bits, [&] { is_crowded = true; });
                 });
               };
               const auto chunk = chunks.find();
               sweep(chunk.first, chunk.last, load_from(tags.elements()), insert,
                     {.proceed = [&] { return !is_crowded; }});
             });
  return read_word(runtime, *crowding, 0) <= Table::most_crowding(slots);
}

}  // namespace

std::optional<Distinct> find_distinct_by_hashing(Runtime& runtime, const Rows& input,
                                                 const KeyRange& range, int64_t slots) {
  const BufferRef table = allocate_zeros(runtime, slots * itemsize(uint32));
  if (!insert_all(runtime, input, range, *table, slots)) return std::nullopt;

  const Marks taken = number_nonzero(runtime, *table);
  const BufferRef unsorted = runtime.allocate(taken.count * itemsize(input.dtype));
  Launch launch(runtime, "key_set_gather");
  const Tags tags(launch, input, range);
  const Memory slot_tags = launch.input(*table, uint32);
  const Memory values = launch.output(*unsorted, bits_dtype(input.dtype));
  for_each_mark(launch, taken, slot_tags,
                [&](Value, Value number, Value tag) { values.store(number, tags.bits_of(tag)); });

  const Distinct distinct{taken.count, runtime.allocate(unsorted->bytes())};
  sort(runtime,
       {{unsorted.get(), input.dtype, 1, taken.count}, false, distinct.values.get(), nullptr});
  return distinct;
}

}  // namespace strida::gpu
