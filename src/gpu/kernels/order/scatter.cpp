// Updates are folded with atomics into a cell for each element of the target, and the cells then
// into the target. Sorting serves where no fold does.

#include <optional>

#include "core/settings.hpp"
#include "gpu/kernels/elementwise.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/order/accumulate.hpp"
#include "gpu/kernels/order/keys.hpp"
#include "gpu/kernels/order/scatter_by_sorting.hpp"
#include "gpu/kernels/order/updates.hpp"

namespace strida::gpu {
namespace {

/// An overwrite folds the updates' numbers, and a minimum the keys of the descending order.
std::optional<Fold> fold_for(const ScatterCall& call) {
  const bool is_wide = itemsize(call.target.dtype) == 8;
  if (!call.reduction) return Fold::max32;
  if (call.reduction == Reduction::prod) return std::nullopt;
  if (call.reduction != Reduction::sum) return is_wide ? Fold::max64 : Fold::max32;
  if (!is_floating(call.target.dtype)) return is_wide ? Fold::add64 : Fold::add32;
  if (deterministic()) return std::nullopt;
  return is_wide ? Fold::add_float64 : Fold::add_float32;
}

/// Whether the target's own elements can be the cells.
bool folds_in_place(Fold fold) {
  return fold == Fold::add32 || fold == Fold::add64 || fold == Fold::add_float64;
}

/// Whether all the updates that may meet in an element are one and the same.
bool duplicates_agree(const ScatterCall& call) {
  const Layout& updates = call.updates.layout;
  return !call.reduction && (updates.shape[1] == 1 || updates.strides[1] == 0);
}

void store_directly(Runtime& runtime, const ScatterCall& call) {
  Launch launch(runtime, "scatter_store");
  const Updates updates(launch, call);
  const Memory target = launch.output(*call.target.buffer, bits_dtype(call.target.dtype));
  const auto load = [&](Value number) {
    return Values{updates.user_index(number), updates.bits(number)};
  };
  for_each(launch, call.indices.layout.size(), load, [&](Value number, const Values& loaded) {
    const auto destination = updates.destination(number, loaded[0]);
    if_(destination.in_range, [&] { target.store(destination.index, loaded[1]); });
  });
}

void overwrite(Runtime& runtime, const ScatterCall& call) {
  const int64_t size = call.indices.layout.size();
  const int64_t target_size = call.target.layout.size();
  Launch contest(runtime, "scatter_find_last");
  const Updates updates(contest, call);
  // Going backwards, most updates see that they are already beaten.
  const Value end = contest.u32(size);
  const auto load = [&](Value index) { return Values{updates.user_index(end - 1 - index)}; };
  const auto enter = [&](Value index, const Values& loaded) {
    const auto [in_range, destination] = updates.destination(end - 1 - index, loaded[0]);
    return Contribution{destination, end - index, in_range};
  };
  const BufferRef found =
      accumulate(runtime, contest, Fold::max32, target_size, {size, load, enter});

  Launch copy(runtime, "scatter_copy_last");
  const Updates sources(copy, call);
  const Memory winners = copy.input(*found, uint32);
  const Memory target = copy.output(*call.target.buffer, bits_dtype(call.target.dtype));
  const auto fetch = [&](Value index) {
    const Value winner = winners.load(index);
    return Values{winner != 0, sources.bits(max(winner, 1) - 1)};
  };
  for_each(copy, target_size, fetch, [&](Value index, const Values& fetched) {
    if_(fetched[0], [&] { target.store(index, fetched[1]); });
  });
}

/// Turns an update's bits into what a reduction's fold takes, and a total into an element.
class Encoding {
 public:
  Encoding(Launch& launch, const ScatterCall& call)
      : type_(register_type(call.target.dtype)), is_sum_(call.reduction == Reduction::sum) {
    launch.specialise(is_sum_ ? "sum" : "extreme");
    if (!is_sum_) keys_.emplace(launch, call.target.dtype, call.reduction == Reduction::min);
  }

  Value encode(Value bits) const {
    if (is_sum_) return is_float(type_) ? bitcast(bits, type_) : bits;
    // A NaN wins in either direction: its key's complement is that of a NaN at the other end.
    const Value key = keys_->of(bits);
    return select(keys_->is_nan(bits), max(key, ~key), key);
  }
  Value decode(Value total) const {
    return is_sum_ ? convert(total, type_) : bitcast(keys_->bits_of(total), type_);
  }

 private:
  Type type_;
  bool is_sum_;
  std::optional<Keys> keys_;
};

void fold_updates(Runtime& runtime, const ScatterCall& call, Fold fold, Buffer& totals) {
  Launch launch(runtime, "scatter_fold");
  const Updates updates(launch, call);
  const Encoding encoding(launch, call);
  const auto load = [&](Value number) {
    return Values{updates.user_index(number), updates.bits(number)};
  };
  const auto contribute = [&](Value number, const Values& loaded) {
    const auto [in_range, destination] = updates.destination(number, loaded[0]);
    return Contribution{destination, encoding.encode(loaded[1]), in_range};
  };
  accumulate(runtime, launch, fold, totals, call.target.layout.size(),
             {call.indices.layout.size(), load, contribute});
}

void reduce(Runtime& runtime, const ScatterCall& call, Reduction reduction, Fold fold) {
  if (folds_in_place(fold)) return fold_updates(runtime, call, fold, *call.target.buffer);
  const int64_t target_size = call.target.layout.size();
  const BufferRef totals = allocate_zeros(runtime, target_size * cell_bytes(fold));
  fold_updates(runtime, call, fold, *totals);

  const DType dtype = call.target.dtype;
  Launch launch(runtime, "scatter_apply_totals", reduction);
  const Cells cells = Cells::input(runtime.abilities(), launch, fold, *totals);
  const Memory target = launch.output(*call.target.buffer, dtype);
  const Encoding encoding(launch, call);
  const auto load = [&](Value index) { return Values{target.load(index), cells.load(index)}; };
  for_each(launch, target_size, load, [&](Value index, const Values& loaded) {
    if_(is_touched(loaded[1]), [&] {
      target.store(index, combine(reduction, dtype, loaded[0], encoding.decode(loaded[1])));
    });
  });
}

void scatter_by_folding(Runtime& runtime, const ScatterCall& call, Fold fold) {
  if (call.reduction) return reduce(runtime, call, *call.reduction, fold);
  overwrite(runtime, call);
}

/// Whether the updates are many, and a sample shows them leaping over more cells than a cache
/// holds.
bool misses_cache(Runtime& runtime, const ScatterCall& call, Fold fold) {
  constexpr int64_t size_worth_a_wait = 1 << 22;
  constexpr int64_t cells_in_memory_line = 8;
  constexpr int samples = 1024;
  const int64_t size = call.indices.layout.size();
  const int64_t target_size = call.target.layout.size();
  const int64_t cached_cells = cache_bytes / cell_bytes(fold);
  if (target_size <= 3 * cached_cells) return false;
  if (size < size_worth_a_wait || size * cells_in_memory_line < target_size) return false;

  Launch launch(runtime, "scatter_sample_leaps");
  const Updates updates(launch, call);
  const Value pairs = launch.u32(size - 1);
  const Value far = launch.u32(cached_cells / 2);
  const auto leap = [&](Value sample) {
    const Value number = hash_slot(sample, pairs);
    const Value from = updates.destination(number, updates.user_index(number)).index;
    const Value to = updates.destination(number + 1, updates.user_index(number + 1)).index;
    return Values{max(from, to) - min(from, to)};
  };
  const auto count_far = [&](Value, const Values& distance) {
    return Contribution{constant(Type::u32, 0), constant(Type::u32, 1), distance[0] > far};
  };
  const BufferRef leaps = accumulate(runtime, launch, Fold::add32, 1, {samples, leap, count_far});
  return read_word(runtime, *leaps, 0) > samples / 2;
}

/// Scatters again with nearby destinations together. A fault has been reported by then, and only
/// the first report counts.
void scatter_by_partitioning(Runtime& runtime, const ScatterCall& call, Fold fold) {
  const ListedUpdates list = order_updates(runtime, call, UpdateOrder::partitioned);
  const Layout listed = dense_layout({1, list.size, 1});
  ScatterCall flat = call;
  flat.target.layout = dense_layout({1, call.target.layout.size(), 1});
  flat.indices = {list.destinations.get(), int32, listed};
  flat.updates = {list.values.get(), key_dtype(call.target.dtype), listed};
  scatter_by_folding(runtime, flat, fold);
}

bool can_fold(const Abilities& device, const ScatterCall& call, Fold fold) {
  return has_fold(device, fold) &&
         call.target.layout.size() * cell_bytes(fold) <= device.max_binding_bytes;
}

/// Whether clearing and reading a cell for each element would take longer than a sort.
bool is_sparse(const ScatterCall& call, Fold fold) {
  constexpr int64_t cheap_cells = 1 << 23;
  constexpr int64_t cells_per_update = 16;
  return !folds_in_place(fold) &&
         call.target.layout.size() > cheap_cells + cells_per_update * call.indices.layout.size();
}

}  // namespace

void scatter(Runtime& runtime, const ScatterCall& call) {
  const std::optional<Fold> fold = fold_for(call);
  if (duplicates_agree(call) && !misses_cache(runtime, call, Fold::max32)) {
    return store_directly(runtime, call);
  }
  if (!fold || !can_fold(runtime.abilities(), call, *fold) ||
      choose(Strategy::sort, is_sparse(call, *fold))) {
    return scatter_by_sorting(runtime, call);
  }
  if (choose(Strategy::partition, misses_cache(runtime, call, *fold))) {
    return scatter_by_partitioning(runtime, call, *fold);
  }
  scatter_by_folding(runtime, call, *fold);
}

}  // namespace strida::gpu
