#include "core/settings.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/accumulate.hpp"
#include "gpu/kernels/order/marks.hpp"
#include "gpu/kernels/order/radix_sort.hpp"
#include "gpu/kernels/order/sort.hpp"
#include "gpu/kernels/order/value_bins.hpp"

namespace strida::gpu {
namespace {

BufferRef allocate_int64(Runtime& runtime, int64_t count) {
  return runtime.allocate(count * itemsize(int64));
}

/// Runs the launch, which makes `count` int64 elements from the u32 that `element` gives.
BufferRef make_int64(Runtime& runtime, Launch& launch, int64_t count,
                     const std::function<Value(Value index)>& element) {
  BufferRef result = allocate_int64(runtime, count);
  const Memory output = launch.output(*result, uint64);
  for_each(
      launch, count, [&](Value index) { return Values{element(index)}; },
      [&](Value index, const Values& made) { output.store(index, convert(made[0], Type::u64)); });
  return result;
}

// ---- By counting into bins

/// The u32 count of each bin. Each element's bin goes to `inverse`, if that is given.
BufferRef count_bins(Runtime& runtime, const Rows& input, const ValueBins& bins, Buffer* inverse) {
  Launch launch(runtime, "unique_count", inverse != nullptr);
  const Memory elements = launch.input(*input.buffer, bits_dtype(input.dtype));
  const BinFinder finder(launch, bins);
  std::optional<Memory> places;
  if (inverse) places = launch.output(*inverse, uint64);
  const auto count = [&](Value index, const Values& bits) {
    const Value bin = finder.bin_of(bits[0]);
    if (places) places->store(index, convert(bin, Type::u64));
    return Contribution{bin, constant(Type::u32, 1)};
  };
  return accumulate(runtime, launch, Fold::add32, bins.count,
                    {input.size(), load_from(elements), count});
}

/// Each element's bin, or with `occupied` its place among those bins.
BufferRef look_up_inverse(Runtime& runtime, const Rows& input, const ValueBins& bins,
                          const Marks* occupied) {
  Launch launch(runtime, "unique_inverse", occupied != nullptr);
  const Memory elements = launch.input(*input.buffer, bits_dtype(input.dtype));
  const BinFinder finder(launch, bins);
  std::optional<MarkReader> places;
  if (occupied) places.emplace(launch, *occupied);
  return make_int64(runtime, launch, input.size(), [&](Value index) {
    const Value bin = finder.bin_of(elements.load(index));
    return places ? places->number(bin) : bin;
  });
}

Distinct unique_of_hashed(Runtime& runtime, const UniqueCall& call, const ValueBins& bins) {
  Distinct result{bins.count, bins.values};
  if (!call.wants_counts) {
    if (call.wants_inverse) result.inverse = look_up_inverse(runtime, call.input, bins, nullptr);
    return result;
  }
  if (call.wants_inverse) result.inverse = allocate_int64(runtime, call.input.size());
  const BufferRef counted = count_bins(runtime, call.input, bins, result.inverse.get());
  Launch launch(runtime, "widen_counts");
  const Memory counts = launch.input(*counted, uint32);
  result.counts =
      make_int64(runtime, launch, bins.count, [&](Value bin) { return counts.load(bin); });
  return result;
}

Distinct unique_of_dense(Runtime& runtime, const UniqueCall& call, const ValueBins& bins) {
  const BufferRef counted = count_bins(runtime, call.input, bins, nullptr);
  const Marks occupied = number_nonzero(runtime, *counted);
  Distinct result{occupied.count, runtime.allocate(occupied.count * itemsize(bins.dtype))};
  if (call.wants_inverse) result.inverse = look_up_inverse(runtime, call.input, bins, &occupied);
  if (call.wants_counts) result.counts = allocate_int64(runtime, occupied.count);

  Launch launch(runtime, "unique_gather_bins", call.wants_counts);
  const Memory bin_counts = launch.input(*counted, uint32);
  const Memory values = launch.output(*result.values, bits_dtype(bins.dtype));
  std::optional<Memory> counts;
  if (call.wants_counts) counts = launch.output(*result.counts, uint64);
  const BinFinder finder(launch, bins);
  for_each_mark(launch, occupied, bin_counts, [&](Value bin, Value place, Value count) {
    values.store(place, finder.bits_of(bin));
    if (counts) counts->store(place, convert(count, Type::u64));
  });
  return result;
}

// ---- By sorting

Marks find_run_starts(Runtime& runtime, const Rows& sorted) {
  Launch launch(runtime, "mark_runs");
  const Memory elements = launch.input(*sorted.buffer, bits_dtype(sorted.dtype));
  const Keys keys(launch, sorted.dtype);
  return number_marks(runtime, launch, sorted.size(), [&](Value index) {
    return (index == 0) |
           (keys.of(elements.load(index)) != keys.of(elements.load(max(index, 1) - 1)));
  });
}

Distinct gather_runs(Runtime& runtime, const Rows& sorted, const Marks& runs, bool wants_counts) {
  Distinct result{runs.count, runtime.allocate(runs.count * itemsize(sorted.dtype))};
  const BufferRef run_starts =
      wants_counts ? runtime.allocate(runs.count * itemsize(uint32)) : nullptr;
  Launch gather(runtime, "unique_gather_runs", wants_counts);
  const Memory elements = gather.input(*sorted.buffer, bits_dtype(sorted.dtype));
  const Memory values = gather.output(*result.values, bits_dtype(sorted.dtype));
  std::optional<Memory> found_starts;
  if (wants_counts) found_starts = gather.output(*run_starts, uint32);
  const Keys keys(gather, sorted.dtype);
  for_each_mark(gather, runs, elements, [&](Value index, Value run, Value bits) {
    values.store(run, keys.bits_of(keys.of(bits)));
    if (found_starts) found_starts->store(run, index);
  });
  if (!wants_counts) return result;

  Launch measure(runtime, "run_lengths");
  const Memory starts = measure.input(*run_starts, uint32);
  const Value last_run = measure.u32(runs.count - 1);
  const Value size = measure.u32(sorted.size());
  result.counts = make_int64(runtime, measure, runs.count, [&](Value run) {
    return select(run == last_run, size, starts.load(min(run + 1, last_run))) - starts.load(run);
  });
  return result;
}

/// The u32 run of each sorted element.
BufferRef list_runs(Runtime& runtime, const Marks& runs) {
  BufferRef result = runtime.allocate(runs.size * itemsize(uint32));
  Launch launch(runtime, "unique_list_runs");
  const MarkReader starts(launch, runs);
  const Memory output = launch.output(*result, uint32);
  for_each(
      launch, runs.size, [&](Value index) { return Values{starts.number(index)}; },
      [&](Value index, const Values& run) { output.store(index, run[0]); });
  return result;
}

/// Sends each sorted element's run back to the position that it came from.
BufferRef invert(Runtime& runtime, int64_t size, BufferRef positions, BufferRef runs) {
  if (choose(Strategy::partition, size * itemsize(int64) > 2 * cache_bytes)) {
    const BufferRef nearby_positions = runtime.allocate(positions->bytes());
    const BufferRef nearby_runs = runtime.allocate(positions->bytes());
    radix_sort(runtime, {.input = {positions.get(), uint32, 1, size},
                         .range = leading_digit_of(size - 1),
                         .output = nearby_positions.get(),
                         .payload = {runs.get(), nearby_runs.get()}});
    positions = nearby_positions;
    runs = nearby_runs;
  }
  BufferRef result = allocate_int64(runtime, size);
  Launch launch(runtime, "unique_invert");
  const Memory from = launch.input(*positions, uint32);
  const Memory places = launch.input(*runs, uint32);
  const Memory inverse = launch.output(*result, uint64);
  for_each(
      launch, size, [&](Value index) { return Values{from.load(index), places.load(index)}; },
      [&](Value, const Values& pair) { inverse.store(pair[0], convert(pair[1], Type::u64)); });
  return result;
}

Distinct unique_by_sorting(Runtime& runtime, const UniqueCall& call, const KeyRange& range) {
  const Rows& input = call.input;
  const BufferRef elements = runtime.allocate(input.size() * itemsize(input.dtype));
  const BufferRef positions =
      call.wants_inverse ? runtime.allocate(input.size() * itemsize(uint32)) : nullptr;
  if (positions) {
    radix_sort(runtime, {.input = input,
                         .range = range,
                         .output = elements.get(),
                         .payload = {.output = positions.get()}});
  } else {
    sort_in_range(runtime, input, range, *elements);
  }
  const Rows sorted{elements.get(), input.dtype, 1, input.length};
  const Marks runs = find_run_starts(runtime, sorted);
  Distinct result = gather_runs(runtime, sorted, runs, call.wants_counts);
  if (positions)
    result.inverse = invert(runtime, input.size(), positions, list_runs(runtime, runs));
  return result;
}

}  // namespace

Distinct unique(Runtime& runtime, const UniqueCall& call) {
  const KeyRange range = range_to_count(runtime, call.input);
  const std::optional<ValueBins> bins = find_value_bins(runtime, call.input, range);
  if (!bins) return unique_by_sorting(runtime, call, range);
  return bins->is_hashed() ? unique_of_hashed(runtime, call, *bins)
                           : unique_of_dense(runtime, call, *bins);
}

}  // namespace strida::gpu
