#include "gpu/kernels/order/accumulate.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "core/settings.hpp"
#include "gpu/kernels/order/keys.hpp"

namespace strida::gpu {
namespace {

constexpr int chunk_bits = 18;  ///< A group folds at most `2^chunk_bits` contributions.

/// Holds float32 values of nearby exponents exactly, as integers. Group memory adds those in one
/// step, while a float needs a retry loop, which is quadratic in the threads that share a bin.
class FixedPoint {
 public:
  /// Places the window of exponents by one `sample` from each thread. Has barriers.
  explicit FixedPoint(Value sample) {
    const Memory largest = group_array(uint32, 1);
    clear(largest, 1);
    barrier();
    largest.atomic(Atomic::max, 0, exponent_of(sample));
    barrier();
    const Value top = select(largest.load(0) == 0, bias, largest.load(0)) + headroom;
    lowest_exponent_ = min(max(top, lowest_top), highest_top) - widest_shift;
  }

  Value holds(Value number) const { return shift_of(number) <= widest_shift; }

  Value encode(Value number) const {
    const Value bits = bitcast(number, Type::u32);
    const Value significand = (bits & (leading_one - 1)) | leading_one;
    const Value magnitude = convert(significand, Type::u64) << shift_of(number);
    return select(bitcast(bits, Type::i32) < 0, ~magnitude + 1, magnitude);
  }

  Value decode(Value total) const {
    const Value unit = bitcast((lowest_exponent_ - fraction_bits) << fraction_bits, Type::f32);
    return convert(bitcast(total, Type::i64), Type::f32) * unit;
  }

 private:
  static constexpr int fraction_bits = 23;
  static constexpr uint32_t leading_one = 1 << fraction_bits;
  static constexpr int bias = 127;
  static constexpr int widest_shift = 63 - chunk_bits - (fraction_bits + 1);
  static constexpr int headroom = 3;
  // Between these the unit is a normal number, and no total overflows.
  static constexpr int lowest_top = widest_shift + fraction_bits + 1;
  static constexpr int highest_top = 2 * bias - chunk_bits - 1;

  static Value exponent_of(Value number) {
    return (bitcast(number, Type::u32) << 1) >> (fraction_bits + 1);
  }
  Value shift_of(Value number) const { return exponent_of(number) - lowest_exponent_; }

  Value lowest_exponent_;
};

enum class Gathering : uint8_t { none, every_bin, first_bins };

struct Plan {
  Gathering gathering = Gathering::none;
  int slots = 0;
  int replicas = 1;  ///< Slots for each bin, so that neighbouring threads do not collide.
  int64_t chunk = 0;
};

/// The power of two of slots that fit, leaving room for several groups on a processor.
int slots_fitting(const Abilities& device, int slot_bytes) {
  constexpr int most_bytes = 32 << 10;
  constexpr int other_bytes = 16;
  const int bytes = std::min(device.group_memory_bytes - other_bytes, most_bytes);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes / slot_bytes)));
}

Plan plan_for(const Abilities& device, Fold fold, int64_t bins, int64_t size) {
  constexpr int chunks_per_processor = 6;
  constexpr int64_t shortest_chunk = 4096;
  constexpr int most_replicas = 32;
  constexpr int few_bins = 512;
  constexpr int slots_for_few_bins = 2048;
  constexpr int streaming_slots = 256;
  const int64_t chunk =
      chunk_size(device, size, chunks_per_processor, shortest_chunk, int64_t{1} << chunk_bits);
  const bool worth_gathering = size >= shortest_chunk || bins < size;

  // Few bins take a smaller table, so that more groups run at once.
  const int most_slots = slots_fitting(device, cell_bytes(fold));
  const int slots = bins <= few_bins ? std::min(most_slots, slots_for_few_bins) : most_slots;
  if (bins <= slots && choose(Strategy::dense, worth_gathering)) {
    const auto copies = static_cast<int>(std::bit_floor(static_cast<uint64_t>(slots / bins)));
    return {Gathering::every_bin, slots, std::min(copies, most_replicas), chunk};
  }
  if (choose(Strategy::direct, !worth_gathering)) return {.chunk = shortest_chunk};
  // Short chunks keep the running groups close together, so nearby bins are still in the cache.
  if (bins * cell_bytes(fold) > cache_bytes) {
    return {Gathering::first_bins, streaming_slots, 1, shortest_chunk};
  }
  return {Gathering::first_bins, slots_fitting(device, cell_bytes(fold) + itemsize(uint32)), 1,
          chunk};
}

/// A group's own totals, in front of the shared ones.
class GroupTotals {
 public:
  /// `sample` gives a typical value. Has barriers.
  GroupTotals(const Plan& plan, Fold fold, const Cells& shared, Value replicas,
              const std::function<Value()>& sample)
      : slots_(plan.slots),
        replicas_(replicas),
        shared_(shared),
        own_(Cells::in_group(fold == Fold::add_float32 ? Fold::add64 : fold, plan.slots)) {
    if (plan.gathering == Gathering::first_bins) {
      owners_ = group_array(uint32, slots_);
      clear(*owners_, slots_);
    }
    if (fold == Fold::add_float32) fixed_point_.emplace(sample());
    barrier();
  }

  void add(Value bin, Value value) const {
    auto [slot, is_held] = owners_ ? claim(bin)
                                   : Claim{bin * replicas_ + (thread_index() & (replicas_ - 1)),
                                           constant(Type::boolean, true)};
    if (fixed_point_) is_held = is_held & fixed_point_->holds(value);
    if_(
        is_held, [&] { own_.update(slot, fixed_point_ ? fixed_point_->encode(value) : value); },
        [&] { if_(is_touched(value), [&] { shared_.update(bin, value); }); });
  }

  /// Passes the totals on. Has barriers.
  void flush(Value bins) const {
    barrier();
    if (!owners_) merge_replicas(bins);
    for_(thread_index(), owners_ ? Value(slots_) : bins, group_size(), [&](Value index) {
      const Value total = own_.load(index * replicas_);
      if_(is_touched(total), [&] {
        shared_.update(owners_ ? owners_->load(index) - 1 : index,
                       fixed_point_ ? fixed_point_->decode(total) : total);
      });
    });
  }

 private:
  struct Claim {
    Value slot, is_held;
  };

  /// Finds the bin's slot, or takes a free one. With only one to try, a common bin would often lose
  /// it to a rare one, and then contend in the shared totals.
  Claim claim(Value bin) const {
    constexpr int probes = 2;
    const Value first = hash_slot(bin, constant(Type::u32, slots_));
    const Variable slot(first);
    const Variable is_held(Type::boolean, false);
    for (int probe = 0; probe < probes; ++probe) {
      if_(!is_held, [&] {
        slot = first ^ probe;
        const Variable owner(owners_->load(slot));
        if_(owner == 0, [&] { owner = owners_->compare_exchange(slot, 0, bin + 1); });
        is_held = (owner == 0) | (owner == bin + 1);
      });
    }
    return {slot, is_held};
  }

  void merge_replicas(Value bins) const {
    for_(thread_index(), bins * replicas_, group_size(), [&](Value slot) {
      const Value replica = slot & (replicas_ - 1);
      const Value total = own_.load(slot);
      if_((replica != 0) & is_touched(total), [&] { own_.update(slot - replica, total); });
    });
    barrier();
  }

  int slots_;
  Value replicas_;
  Cells shared_, own_;
  std::optional<Memory> owners_;  ///< One more than the bin in each slot, unless all bins have one.
  std::optional<FixedPoint> fixed_point_;
};

}  // namespace

void accumulate(Runtime& runtime, Launch& launch, Fold fold, Buffer& totals, int64_t bins,
                const Contributions& contributions) {
  const Plan plan = plan_for(runtime.abilities(), fold, bins, contributions.size);
  constexpr int64_t crowd = 8;
  const bool is_crowded =
      plan.gathering == Gathering::first_bins && contributions.size > crowd * bins;
  std::string variant;
  append_to_key(variant, fold, plan.gathering, plan.slots, is_crowded);
  launch.specialise(variant);
  Cells shared = Cells::output(runtime.abilities(), launch, fold, totals);
  if (is_crowded) shared.read_first();
  const Value bin_count = launch.u32(bins);
  const Value replicas = launch.u32(plan.replicas);
  const Value size = launch.u32(contributions.size);
  const Value chunk = launch.u32(plan.chunk);

  const int slot_bytes =
      cell_bytes(fold) + (plan.gathering == Gathering::first_bins ? itemsize(uint32) : 0);
  launch.run(ceil_div(contributions.size, plan.chunk),
             threads_sharing(runtime.abilities(), plan.slots * slot_bytes), [&] {
               const Value first = group_index() * chunk;
               const Value last = min(first + chunk, size);
               const auto add_all = [&](const auto& add) {
                 sweep(first, last, contributions.load, [&](Value index, const Values& loaded) {
                   const Contribution made = contributions.make(index, loaded);
                   if_(made.counts, [&] { add(made.bin, made.value); });
                 });
               };
               if (plan.gathering == Gathering::none) {
                 return add_all([&](Value bin, Value value) { shared.update(bin, value); });
               }
               const GroupTotals own(plan, fold, shared, replicas, [&] {
                 const Value index = first + thread_index() * (last - first) / group_size();
                 return contributions.make(index, contributions.load(index)).value;
               });
               add_all([&](Value bin, Value value) { own.add(bin, value); });
               own.flush(bin_count);
             });
}

BufferRef accumulate(Runtime& runtime, Launch& launch, Fold fold, int64_t bins,
                     const Contributions& contributions) {
  BufferRef totals = allocate_zeros(runtime, bins * cell_bytes(fold));
  accumulate(runtime, launch, fold, *totals, bins, contributions);
  return totals;
}

}  // namespace strida::gpu
