// Reduce, then scan: where whole rows give too little parallelism they are cut into parts, whose
// totals are scanned first. Parts are also short enough to bound a float's chain of roundings.

#include <algorithm>

#include "gpu/kernels/elementwise.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/group_scan.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

constexpr int most_steps_in_part = 32;

struct Operation {
  Reduction reduction;
  DType dtype;

  explicit Operation(const ScanCall& call) : reduction(call.reduction), dtype(call.dtype) {}
  Value operator()(Value a, Value b) const { return combine(reduction, dtype, a, b); }
  Value identity() const { return constant(register_type(dtype), identity_of(reduction, dtype)); }
};

/// Scans `totals`, which are [outer, parts, inner].
BufferRef scan_totals(Runtime& runtime, ScanCall call, int64_t parts, Buffer& totals) {
  BufferRef scanned = runtime.allocate(totals.bytes());
  call.length = parts;
  call.input = &totals;
  call.output = scanned.get();
  scan(runtime, call);
  return scanned;
}

// ---- Contiguous rows: a group takes a tile at a time, which may span several rows.

/// Odd, so that threads which walk their own items meet in no bank of group memory.
int items_per_thread(DType dtype) { return itemsize(dtype) == 4 ? 11 : 5; }

BufferRef chunk_totals(Runtime& runtime, const ScanCall& call, const Chunking& chunking) {
  const Operation operation(call);
  BufferRef result = runtime.allocate(chunking.groups() * itemsize(call.dtype));
  Launch launch(runtime, "scan_chunk_totals", call.reduction);
  const Memory input = launch.input(*call.input, call.dtype);
  const Memory totals = launch.output(*result, call.dtype);
  const ChunkFinder chunks(launch, chunking);
  launch.run(chunking.groups(), group_threads, [&] {
    const auto chunk = chunks.find();
    const int items = items_per_thread(call.dtype);
    const Variable own(operation.identity());
    for_(chunk.first + thread_index(), chunk.last, items * group_threads, [&](Value start) {
      const Variable batch(operation.identity());
      repeat(items, [&](Value item) {
        const Value index = start + item * group_threads;
        const Value value = input.load(min(index, chunk.last - 1));
        batch = select(index < chunk.last, operation(batch, value), batch);
      });
      own = operation(own, batch);
    });
    const Value total = group_scan(call.dtype, own, operation);
    if_(is_last_thread(), [&] { totals.store(group_index(), total); });
  });
  return result;
}

/// Scans a tile in group memory whose first element is number `start` of rows of `length`. `carry`
/// is the total of that row so far, and is moved on past the tile.
void scan_tile(const Operation& operation, Memory tile, Value start, const Divisor& length,
               const Variable& carry) {
  const int items = items_per_thread(operation.dtype);
  const Value thread = thread_index();
  const Value own_start = thread * items;
  Value column = start + own_start - length.quotient(start + own_start) * length.value();
  const Value first_column = column;

  Values running(items);
  for (int item = 0; item < items; ++item) {
    running[item] = tile.load(own_start + item);
    if (item == 0) continue;
    column = select(column + 1 == length.value(), 0, column + 1);
    running[item] = select(column == 0, running[item], operation(running[item - 1], running[item]));
  }

  const Memory totals = group_array(operation.dtype, group_threads);
  const Value in_tile =
      group_scan(operation.dtype, running.back(), operation, min(column / items, thread));
  totals.store(thread, select(column >= own_start + items, operation(carry, in_tile), in_tile));
  barrier();
  const Value before = select(thread == 0, carry, totals.load(max(thread, 1) - 1));
  carry = totals.load(group_threads - 1);
  for (int item = 0; item < items; ++item) {
    const Value continues = (first_column != 0) & (first_column + item < length.value());
    tile.store(own_start + item,
               select(continues, operation(before, running[item]), running[item]));
  }
}

void scan_rows(Runtime& runtime, const ScanCall& call) {
  const Operation operation(call);
  const int items = items_per_thread(call.dtype);
  const int tile_size = items * group_threads;
  const int64_t size = call.outer * call.length;
  constexpr int chunks_per_processor = 16;
  constexpr int tiles_worth_cutting = 4;
  const int64_t chunk_length = chunk_size(runtime.abilities(), size, chunks_per_processor,
                                          tile_size, most_steps_in_part * tile_size);
  const bool cuts_rows =
      call.length > std::max<int64_t>(chunk_length, tiles_worth_cutting * tile_size);
  const int64_t whole_rows = std::max<int64_t>(chunk_length / call.length, 1);
  const Chunking chunking = cuts_rows ? Chunking{call.outer, call.length, chunk_length}
                                      : Chunking{1, size, whole_rows * call.length};
  const BufferRef scanned_totals = cuts_rows ? scan_totals(runtime, call, chunking.per_row(),
                                                           *chunk_totals(runtime, call, chunking))
                                             : nullptr;

  Launch launch(runtime, "scan_rows", call.reduction);
  const Memory input = launch.input(*call.input, call.dtype);
  const Memory output = launch.output(*call.output, call.dtype);
  const Memory carries = launch.input(cuts_rows ? *scanned_totals : *call.input, call.dtype);
  const Value has_carries = launch.u32(cuts_rows);
  const ChunkFinder chunks(launch, chunking);
  const Divisor length(launch, call.length);
  launch.run(chunking.groups(), group_threads, [&] {
    const auto chunk = chunks.find();
    const Memory tile = group_array(call.dtype, tile_size);
    const Variable carry(operation.identity());
    if_((has_carries != 0) & (chunk.part != 0), [&] { carry = carries.load(group_index() - 1); });
    for_(chunk.first, chunk.last, tile_size, [&](Value start) {
      repeat(items, [&](Value item) {
        const Value place = thread_index() + item * group_threads;
        tile.store(place, input.load(min(start + place, chunk.last - 1)));
      });
      barrier();
      scan_tile(operation, tile, start, length, carry);
      barrier();
      repeat(items, [&](Value item) {
        const Value place = thread_index() + item * group_threads;
        if_(start + place < chunk.last, [&] { output.store(start + place, tile.load(place)); });
      });
    });
  });
}

// ---- Strided columns: a thread walks one part of one column, beside its neighbours.

/// A thread's part of a column. Threads are numbered as [outer, parts, inner].
class ColumnWalk {
 public:
  static constexpr int batch = 16;

  ColumnWalk(Launch& launch, const ScanCall& call, int64_t part_length)
      : operation_(call),
        input_(launch.input(*call.input, call.dtype)),
        inner_(launch, call.inner),
        parts_(launch, ceil_div(call.length, part_length)),
        length_(launch.u32(call.length)),
        part_length_(launch.u32(part_length)) {}

  Value inner() const { return inner_.value(); }
  Value part(Value thread) const {
    const Value slab = inner_.quotient(thread);
    return slab - parts_.quotient(slab) * parts_.value();
  }

  /// Gives `visit` each element's index and running result, and returns the last of those.
  Value run(Value thread, Value initial, const std::function<void(Value, Value)>& visit) const {
    const Value slab = inner_.quotient(thread);
    const Value top = (parts_.quotient(slab) * length_ - slab) * inner() + thread;
    const Value first = part(thread) * part_length_;
    const Value last = min(first + part_length_, length_);
    const Variable carry(initial);
    for_(first, last, batch, [&](Value start) {
      Values values(batch);
      for (int item = 0; item < batch; ++item) {
        values[item] = input_.load(top + min(start + item, last - 1) * inner());
      }
      Value running = values[0];
      for (int item = 0; item < batch; ++item) {
        const Value inside = start + item < last;
        if (item > 0) running = select(inside, operation_(running, values[item]), running);
        if (!visit) continue;
        if_(inside, [&] { visit(top + (start + item) * inner(), operation_(carry, running)); });
      }
      carry = operation_(carry, running);
    });
    return carry;
  }

 private:
  Operation operation_;
  Memory input_;
  Divisor inner_, parts_;
  Value length_, part_length_;
};

int64_t column_part_length(const Abilities& device, const ScanCall& call) {
  constexpr int threads_per_processor = 512;
  constexpr int64_t longest = 2 * most_steps_in_part * ColumnWalk::batch;
  constexpr int coalescing_inner = 8;
  // Narrow columns share memory lines between steps, which must still be cached at the next.
  if (call.inner < coalescing_inner) return ColumnWalk::batch;
  return chunk_size(device, call.outer * call.length * call.inner, threads_per_processor,
                    ColumnWalk::batch, longest);
}

void scan_columns(Runtime& runtime, const ScanCall& call) {
  const Operation operation(call);
  const int64_t part_length = column_part_length(runtime.abilities(), call);
  const int64_t parts = ceil_div(call.length, part_length);
  const int64_t threads = call.outer * parts * call.inner;

  BufferRef scanned_totals;
  if (parts > 1) {
    const BufferRef totals = runtime.allocate(threads * itemsize(call.dtype));
    Launch launch(runtime, "scan_column_totals", call.reduction);
    const ColumnWalk walk(launch, call, part_length);
    const Memory output = launch.output(*totals, call.dtype);
    for_each(launch, threads, [&](Value thread) {
      output.store(thread, walk.run(thread, operation.identity(), {}));
    });
    scanned_totals = scan_totals(runtime, call, parts, *totals);
  }

  Launch launch(runtime, "scan_columns", call.reduction);
  const ColumnWalk walk(launch, call, part_length);
  const Memory output = launch.output(*call.output, call.dtype);
  const Memory carries = launch.input(parts > 1 ? *scanned_totals : *call.input, call.dtype);
  for_each(launch, threads, [&](Value thread) {
    const Variable carry(operation.identity());
    if_(walk.part(thread) != 0, [&] { carry = carries.load(thread - walk.inner()); });
    walk.run(thread, carry, [&](Value index, Value result) { output.store(index, result); });
  });
}

}  // namespace

void scan(Runtime& runtime, const ScanCall& call) {
  if (call.inner == 1) return scan_rows(runtime, call);
  scan_columns(runtime, call);
}

}  // namespace strida::gpu
