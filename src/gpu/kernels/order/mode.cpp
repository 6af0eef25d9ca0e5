// Long rows become candidates in ascending order, each with a count: bins, or the starts of runs in
// the sorted row. The mode is the first candidate with the row's highest count.

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/accumulate.hpp"
#include "gpu/kernels/order/mode_of_short_rows.hpp"
#include "gpu/kernels/order/sort.hpp"
#include "gpu/kernels/order/value_bins.hpp"

namespace strida::gpu {
namespace {

/// `per_row` candidates for each row. Each function binds its arguments to a launch, and gives
/// another for use in its body.
struct Candidates {
  using Property = std::function<Value(Value row, Value column)>;

  int64_t per_row;
  std::function<Property(Launch&)> count, bits;
};

/// For each row the highest `score(row, column, count)`.
BufferRef highest_scores(Runtime& runtime, Launch& launch, int64_t rows,
                         const Candidates& candidates,
                         const std::function<Value(Value, Value, Value)>& score) {
  const Candidates::Property count = candidates.count(launch);
  const Divisor per_row(launch, candidates.per_row);
  const auto load = [&](Value index) {
    const Value row = per_row.quotient(index);
    const Value column = index - row * per_row.value();
    return Values{row, score(row, column, count(row, column))};
  };
  return accumulate(runtime, launch, Fold::max32, rows,
                    {rows * candidates.per_row, load, [](Value, const Values& scored) {
                       return Contribution{scored[0], scored[1]};
                     }});
}

void pick_modes(Runtime& runtime, const ModeCall& call, const Candidates& candidates) {
  const int64_t rows = call.input.count;
  Launch measure(runtime, "mode_highest_count");
  const BufferRef best_counts = highest_scores(runtime, measure, rows, candidates,
                                               [](Value, Value, Value count) { return count; });

  Launch locate(runtime, "mode_first_candidate");
  const Memory wanted = locate.input(*best_counts, uint32);
  const BufferRef inverted_columns =
      highest_scores(runtime, locate, rows, candidates, [&](Value row, Value column, Value count) {
        return select(count == wanted.load(row), ~column, 0);
      });

  Launch report(runtime, "mode_report");
  const Candidates::Property bits = candidates.bits(report);
  const Memory found_counts = report.input(*best_counts, uint32);
  const Memory found_columns = report.input(*inverted_columns, uint32);
  const Memory values = report.output(*call.values, bits_dtype(call.input.dtype));
  const Memory counts = report.output(*call.counts, uint64);
  for_each(report, rows, [&](Value row) {
    values.store(row, bits(row, ~found_columns.load(row)));
    counts.store(row, convert(found_counts.load(row), Type::u64));
  });
}

/// u32 counts as [row, bin].
BufferRef count_rows(Runtime& runtime, const Rows& input, const ValueBins& bins) {
  Launch launch(runtime, "mode_count");
  const Memory elements = launch.input(*input.buffer, bits_dtype(input.dtype));
  const BinFinder finder(launch, bins);
  const Divisor length(launch, input.length);
  const Value per_row = launch.u32(bins.count);
  const auto count = [&](Value index, const Values& bits) {
    return Contribution{length.quotient(index) * per_row + finder.bin_of(bits[0]),
                        constant(Type::u32, 1)};
  };
  return accumulate(runtime, launch, Fold::add32, input.count * bins.count,
                    {input.size(), load_from(elements), count});
}

void mode_by_counting(Runtime& runtime, const ModeCall& call, const ValueBins& bins) {
  const BufferRef counted = count_rows(runtime, call.input, bins);
  const auto count = [&](Launch& launch) -> Candidates::Property {
    launch.specialise("of bins");
    return [counts = launch.input(*counted, uint32), per_row = launch.u32(bins.count)](
               Value row, Value bin) { return counts.load(row * per_row + bin); };
  };
  const auto bits = [&](Launch& launch) -> Candidates::Property {
    return [finder = BinFinder(launch, bins)](Value, Value bin) { return finder.bits_of(bin); };
  };
  pick_modes(runtime, call, {bins.count, count, bits});
}

class SortedRows {
 public:
  SortedRows(Launch& launch, const Rows& sorted)
      : elements_(launch.input(*sorted.buffer, bits_dtype(sorted.dtype))),
        keys_(launch, sorted.dtype),
        length_(launch.u32(sorted.length)) {}

  Value bits(Value row, Value column) const { return keys_.bits_of(key(row, column)); }

  /// Of the run that starts here, or else 0. Steps double while they stay in it, and then halve.
  Value run_length(Value row, Value column) const {
    const Value own = key(row, column);
    const auto is_in_run = [&](Value other) {
      return (other < length_) & (key(row, min(other, length_ - 1)) == own);
    };
    const Value starts_run = !is_in_run(column - 1);
    const Variable last(column);
    if_(starts_run & is_in_run(column + 1), [&] {
      const Variable step(Type::u32, 2);
      while_([&] { return is_in_run(column + step); }, [&] { step = step * 2; });
      while_([&] { return step > 1; },
             [&] {
               step = step / 2;
               last = select(is_in_run(last + step), last + step, last);
             });
    });
    return select(starts_run, last - column + 1, 0);
  }

 private:
  Value key(Value row, Value column) const {
    return keys_.of(elements_.load(row * length_ + column));
  }

  Memory elements_;
  Keys keys_;
  Value length_;
};

void mode_by_sorting(Runtime& runtime, const ModeCall& call, const KeyRange& range) {
  const Rows& input = call.input;
  const BufferRef elements = runtime.allocate(input.size() * itemsize(input.dtype));
  sort_in_range(runtime, input, range, *elements);
  const Rows sorted{elements.get(), input.dtype, input.count, input.length};
  const auto count = [&](Launch& launch) -> Candidates::Property {
    return std::bind_front(&SortedRows::run_length, SortedRows(launch, sorted));
  };
  const auto bits = [&](Launch& launch) -> Candidates::Property {
    return std::bind_front(&SortedRows::bits, SortedRows(launch, sorted));
  };
  pick_modes(runtime, call, {input.length, count, bits});
}

}  // namespace

void mode(Runtime& runtime, const ModeCall& call) {
  if (mode_of_short_rows(runtime, call)) return;
  const KeyRange range = range_to_count(runtime, call.input);
  const std::optional<ValueBins> bins = find_value_bins(runtime, call.input, range);
  if (bins) return mode_by_counting(runtime, call, *bins);
  mode_by_sorting(runtime, call, range);
}

}  // namespace strida::gpu
