#include "gpu/kernels/order/mode_of_short_rows.hpp"

#include <algorithm>
#include <bit>

#include "core/settings.hpp"
#include "gpu/kernels/order/keys.hpp"
#include "gpu/kernels/order/network_sort.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

/// The arguments that both kernels take.
struct ModeArguments {
  Memory input, values, counts;
  Keys keys;
  Value length;

  ModeArguments(Launch& launch, const ModeCall& call)
      : input(launch.input(*call.input.buffer, bits_dtype(call.input.dtype))),
        values(launch.output(*call.values, bits_dtype(call.input.dtype))),
        counts(launch.output(*call.counts, uint64)),
        keys(launch, call.input.dtype),
        length(launch.u32(call.input.length)) {}

  Value key_at(Value index) const { return keys.of(input.load(index)); }
  void report(Value row, Value key, Value count) const {
    values.store(row, keys.bits_of(key));
    counts.store(row, convert(count, Type::u64));
  }
};

// ---- A thread sorts a row in its registers.

int64_t longest_row_in_registers(const Abilities& device, DType dtype) {
  return device.software || itemsize(dtype) == 8 ? 16 : 32;
}

void mode_in_registers(Runtime& runtime, const ModeCall& call) {
  const auto padded = static_cast<int>(std::bit_ceil(static_cast<uint64_t>(call.input.length)));
  Launch launch(runtime, "mode_in_registers", padded);
  const ModeArguments mode(launch, call);
  for_each(launch, call.input.count, [&](Value row) {
    Values keys(padded);
    for (int column = 0; column < padded; ++column) {
      const Value key = mode.key_at(row * mode.length + min(mode.length - 1, column));
      keys[column] = select(mode.length > column, key, mode.keys.highest());
    }
    sort_registers(keys);
    Value run = constant(Type::u32, 1);
    Value best_run = run;
    Value best_key = keys[0];
    for (int column = 1; column < padded; ++column) {
      run = select((keys[column] == keys[column - 1]) & (mode.length > column), run + 1, 1);
      best_key = select(run > best_run, keys[column], best_key);
      best_run = max(run, best_run);
    }
    mode.report(row, best_key, best_run);
  });
}

// ---- A team of threads counts a row in a hash table in group memory.

// A slot is one word: a count above the column, from 1, at which its key was first seen.
constexpr int column_bits = 16;
constexpr uint32_t counted_once = 1 << column_bits;
constexpr int64_t longest_row_in_table = counted_once - 1;

constexpr int smallest_team = 4;
constexpr int most_teams = group_threads / smallest_team;
constexpr int most_score_words = 3;

struct TablePlan {
  int words;  ///< In the group, shared among its teams.
  int teams;
  bool always_fits;
};

TablePlan plan_tables(const Abilities& device, int64_t length) {
  constexpr int usual_words = 4096;  // leaves room for a processor's full count of threads
  constexpr int most_words = 12288;
  constexpr int slots_per_element = 2;
  const int room = device.group_memory_bytes / itemsize(uint32) - most_teams * most_score_words;
  const int small = std::min(room, usual_words);
  if (const uint64_t fitting = small / (slots_per_element * length); fitting > 0) {
    return {small, std::min(static_cast<int>(std::bit_floor(fitting)), most_teams), true};
  }
  const int large = std::min(room, most_words);
  return {large, 1, length <= large * 3 / 4};
}

/// One team's table.
struct RowTable {
  Memory words;
  Value first_word, slots, most_probes;

  /// How often the key has now been seen in the row, or 0 if there is no room for it.
  Value count(const ModeArguments& mode, Value row_start, Value column, Value key) const {
    const Variable slot(hash_slot(key, slots));
    const Variable seen(Type::u32, 0);
    for_(constant(Type::u32, 0), most_probes, 1, [&](Value) {
      const Value index = first_word + slot;
      const Variable entry(words.load(index));
      if_(entry == 0, [&] { entry = words.compare_exchange(index, 0, column + 1 + counted_once); });
      if_(
          entry == 0, [&] { seen = 1; },
          [&] {
            if_(mode.key_at(row_start + entry % counted_once - 1) == key, [&] {
              seen = (words.atomic(Atomic::add, index, counted_once) >> column_bits) + 1;
            });
          });
      if_(seen != 0, break_);
      slot = next_slot(slot, slots);
    });
    return seen;
  }
};

/// Whether this thread's `score`, compared a word at a time, is the highest in its team. `highest`
/// starts as zeros. Has barriers.
Value wins_in_team(Memory highest, Value team, const Values& score) {
  Value is_ahead = constant(Type::boolean, true);
  Value index = team;
  for (const Value word : score) {
    if_(is_ahead & (word > highest.load(index)), [&] { highest.atomic(Atomic::max, index, word); });
    barrier();
    is_ahead = is_ahead & (word == highest.load(index));
    index = index + most_teams;
  }
  return is_ahead;
}

Values score_of(Value count, Value key) {
  if (!is_wide(key.type())) return {count, ~key};
  return {count, ~high_word(key), ~low_word(key)};
}

/// False if some row did not fit.
bool mode_in_tables(Runtime& runtime, const ModeCall& call, const TablePlan& plan) {
  constexpr int hopeful_probes = 64;
  const BufferRef overflow = runtime.allocate(itemsize(uint32));
  if (!plan.always_fits) runtime.fill_with_zeros(*overflow);
  Launch launch(runtime, "mode_in_tables", plan.words);
  const ModeArguments mode(launch, call);
  const Memory overflowed = launch.output(*overflow, uint32);
  const Value rows = launch.u32(call.input.count);
  const Value teams = launch.u32(plan.teams);
  // More threads in a team for a short row would mostly idle.
  const int threads = plan.teams > 1
                          ? group_threads
                          : threads_sharing(runtime.abilities(), plan.words * itemsize(uint32));
  const Divisor team_size(launch, threads / plan.teams);
  const Value slots = launch.u32(plan.words / plan.teams);
  const Value most_probes = launch.u32(plan.always_fits ? plan.words : hopeful_probes);

  launch.run(ceil_div(call.input.count, plan.teams), threads, [&] {
    const Value team = team_size.quotient(thread_index());
    const Value row = group_index() * teams + team;
    const Value row_start = row * mode.length;
    const RowTable table{group_array(uint32, plan.words), team * slots, slots, most_probes};
    const Memory scores = group_array(uint32, most_teams * most_score_words);
    clear(table.words, plan.words);
    clear(scores, most_teams * most_score_words);
    barrier();

    const Variable best_count(Type::u32, 0);
    const Variable best_key(mode.keys.highest());
    const Variable fits(Type::boolean, true);
    const auto count = [&](Value index, const Values& bits) {
      const Value key = mode.keys.of(bits[0]);
      const Value seen = table.count(mode, row_start, index - row_start, key);
      const Value is_better = (seen > best_count) | ((seen == best_count) & (key < best_key));
      best_key = select(is_better, key, best_key);
      best_count = max(seen, best_count);
      fits = fits & (seen != 0);
    };
    if_(row < rows, [&] {
      sweep(row_start, row_start + mode.length, load_from(mode.input), count,
            {.team_size = team_size.value(), .proceed = [&] { return fits.get(); }});
    });
    if_(!fits, [&] { overflowed.store(0, 1); });
    const Value wins = wins_in_team(scores, team, score_of(best_count, best_key));
    if_(wins & (row < rows), [&] { mode.report(row, best_key, best_count); });
  });
  return plan.always_fits || read_word(runtime, *overflow, 0) == 0;
}

}  // namespace

bool mode_of_short_rows(Runtime& runtime, const ModeCall& call) {
  const Abilities& device = runtime.abilities();
  const Rows& input = call.input;
  if (input.length <= longest_row_in_registers(device, input.dtype) &&
      choose(Strategy::direct, true)) {
    mode_in_registers(runtime, call);
    return true;
  }
  if (input.length > longest_row_in_table) return false;
  const TablePlan plan = plan_tables(device, input.length);
  return choose(Strategy::hash, plan.always_fits || input.count >= device.processors) &&
         mode_in_tables(runtime, call, plan);
}

}  // namespace strida::gpu
