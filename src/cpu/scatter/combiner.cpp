#include "cpu/scatter/combiner.hpp"

#include <cmath>
#include <limits>

#include "cpu/prefetch.hpp"
#include "cpu/scratch.hpp"

namespace strida::cpu {
namespace {

// A rule gives the types of a value and of a bin, the empty bin, and `combine(into, later)` for
// any pairing of the two.

template <class T>
struct Overwrite {
  using Value = T;
  struct Bin {
    T value;
    bool is_set;
  };
  static constexpr Bin empty = {};
  static constexpr bool may_regroup = true, may_reorder = false;

  static void combine(T& into, T later) { into = later; }
  static void combine(Bin& into, T later) {
    into.value = later;
    into.is_set = true;
  }
  static void combine(auto& into, Bin later) {
    if (later.is_set) combine(into, later.value);
  }
};

template <class T>
struct Sum {
  using Value = T;
  using Bin = std::conditional_t<std::floating_point<T>, double, T>;
  static constexpr Bin empty = -Bin{0};  // only -0.0 leaves both zeros as they are
  static constexpr bool may_regroup = true, may_reorder = true;

  template <class Into>
  static void combine(Into& into, auto later) {
    into = static_cast<Into>(into + later);
  }
};

template <class T>
struct Product {
  using Value = T;
  using Bin = T;
  static constexpr Bin empty = 1;
  /// A group of floats can overflow where the running product does not.
  static constexpr bool may_regroup = std::integral<T>, may_reorder = may_regroup;

  static void combine(T& into, T later) { into *= later; }
};

template <class T, bool is_maximum>
struct Extreme {
  using Value = T;
  using Bin = T;
  using Limits = std::numeric_limits<T>;
  static constexpr T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T lowest = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  static constexpr Bin empty = is_maximum ? lowest : highest;
  static constexpr bool may_regroup = true, may_reorder = true;

  static void combine(T& into, T later) {
    const T extreme = is_maximum ? std::max(into, later) : std::min(into, later);  // keeps a NaN
    into = std::isnan(later) ? later : extreme;
  }
};

template <class Rule>
class RuleCombiner final : public Combiner {
 public:
  Traits traits() const override {
    return {sizeof(Bin), Rule::may_regroup, Rule::may_reorder, drifts};
  }

  void update(void* target, const UpdateTile& tile) const override {
    combine_tile(static_cast<Value*>(target), 0, tile);
  }

  void update_block(void* block, int64_t size, const void* dealt, int64_t count) const override {
    auto* target = static_cast<Value*>(block);
    const std::span updates(static_cast<const DealtUpdate<Value>*>(dealt), count);
    if (is_dense(size, count)) prefetch_bytes(target, size * sizeof(Value));
    if constexpr (drifts) {
      if (count > most_direct_updates) return update_through_bins(target, size, updates);
    }
    for (const auto& update : updates) Rule::combine(target[update.offset], Value{update.value});
  }

  void clear_bins(void* bins, int64_t count) const override {
    std::fill_n(static_cast<Bin*>(bins), count, Rule::empty);
  }
  void update_bins(void* bins, int64_t copy_stride, const UpdateTile& tile) const override {
    combine_tile(static_cast<Bin*>(bins), copy_stride, tile);
  }
  void merge_bins(void* bins, const void* later, int64_t count) const override {
    combine_row(static_cast<Bin*>(bins), static_cast<const Bin*>(later), count);
  }
  void apply_bins(void* target, const void* bins, int64_t count) const override {
    combine_row(static_cast<Value*>(target), static_cast<const Bin*>(bins), count);
  }

 private:
  using Value = Rule::Value;
  using Bin = Rule::Bin;
  static constexpr bool drifts = std::same_as<Rule, Sum<float>>;

  /// Whether so many updates reach a block that it is best read from end to end.
  static bool is_dense(int64_t size, int64_t count) {
    constexpr int64_t most_elements_per_update = 4;
    return count * most_elements_per_update >= size;
  }

  /// In blocks of a fixed size, which compilers turn into vector instructions.
  template <class Into, class Later>
  static void combine_row(Into* into, const Later* later, int64_t count) {
    constexpr int64_t block = 8;
    int64_t done = 0;
    for (; done + block <= count; done += block) {
#pragma GCC ivdep
#pragma GCC unroll 2
      for (int64_t i = 0; i < block; ++i) Rule::combine(into[done + i], later[done + i]);
    }
    for (; done < count; ++done) Rule::combine(into[done], later[done]);
  }

  template <class Into>
  static void combine_tile(Into* target, int64_t copy_stride, const UpdateTile tile) {
    if (tile.row_length > 1) return combine_rows(target, tile);
    const auto* updates = static_cast<const Value*>(tile.updates);
    int64_t k = 0;
    for (; k + ways <= tile.size; k += ways) {
      prefetch(updates + tile.sources[k], stream_lead_bytes);
#pragma GCC unroll 4
      for (int64_t way = 0; way < ways; ++way) {
        Rule::combine((target + way * copy_stride)[tile.destinations[k + way]],
                      updates[tile.sources[k + way]]);
      }
    }
    for (; k < tile.size; ++k)
      Rule::combine(target[tile.destinations[k]], updates[tile.sources[k]]);
  }

  template <class Into>
  static void combine_rows(Into* target, const UpdateTile tile) {
    constexpr int64_t rows_ahead = 4;
    constexpr int64_t longest_prefetch = 32;
    const auto* updates = static_cast<const Value*>(tile.updates);
    for (int64_t k = 0; k < tile.size; ++k) {
      if (const int64_t later = k + rows_ahead; later < tile.size) {
        const int64_t length = std::min(tile.row_length, longest_prefetch);
        prefetch_bytes(target + tile.destinations[later], length * sizeof(Into));
        prefetch_bytes(updates + tile.sources[later], length * sizeof(Value));
      }
      Into* into = target + tile.destinations[k];
      const Value* row = updates + tile.sources[k];
      if (tile.row_stride == 1) {
        combine_row(into, row, tile.row_length);
      } else {
        for (int64_t i = 0; i < tile.row_length; ++i) {
          Rule::combine(into[i], row[i * tile.row_stride]);
        }
      }
    }
  }

  static void update_through_bins(Value* target, int64_t size,
                                  std::span<const DealtUpdate<Value>> updates) {
    const Scratch<Bin> bins(size);
    if (is_dense(size, std::ssize(updates))) {
      std::ranges::fill(bins, Rule::empty);
      for (const auto& update : updates) Rule::combine(bins[update.offset], Value{update.value});
      return combine_row(target, bins.data(), size);
    }
    for (const auto& update : updates) bins[update.offset] = target[update.offset];
    for (const auto& update : updates) Rule::combine(bins[update.offset], Value{update.value});
    for (const auto& update : updates) {
      target[update.offset] = static_cast<Value>(bins[update.offset]);
    }
  }
};

template <class Rule>
const Combiner& combiner() {
  static const RuleCombiner<Rule> instance{};
  return instance;
}

template <class T>
const Combiner& reducing_combiner(Reduction reduction) {
  // Unsigned arithmetic wraps, to the same bits as signed.
  using Wrapping =
      std::conditional_t<std::integral<T>, std::make_unsigned<T>, std::type_identity<T>>::type;
  if (reduction == Reduction::sum) return combiner<Sum<Wrapping>>();
  if (reduction == Reduction::prod) return combiner<Product<Wrapping>>();
  if (reduction == Reduction::min) return combiner<Extreme<T, false>>();
  return combiner<Extreme<T, true>>();
}

}  // namespace

const Combiner& Combiner::of(std::optional<Reduction> reduction, DType dtype) {
  if (!reduction) {
    return visit_width(itemsize(dtype), []<class Word>(Word) -> const Combiner& {
      return combiner<Overwrite<Word>>();
    });
  }
  switch (dtype) {
    case int32:
      return reducing_combiner<int32_t>(*reduction);
    case int64:
      return reducing_combiner<int64_t>(*reduction);
    case uint32:
      return reducing_combiner<uint32_t>(*reduction);
    case uint64:
      return reducing_combiner<uint64_t>(*reduction);
    case float32:
      return reducing_combiner<float>(*reduction);
    default:
      return reducing_combiner<double>(*reduction);
  }
}

}  // namespace strida::cpu
