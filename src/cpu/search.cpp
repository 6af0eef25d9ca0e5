// Many needles descend a tree whose nodes are cache lines, a batch at a time so that their misses
// overlap. Its leaves are the sorted elements themselves.

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "cpu/chunks.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// With more elements than this to a needle, building the tree costs more than it saves.
constexpr int64_t elements_per_needle_limit = 1024;
constexpr int64_t batch_size = 64;
constexpr int64_t needles_per_task = 4096;

template <class T>
class Tree {
 public:
  static constexpr int64_t node_size = cache_line_bytes / sizeof(T);

  /// Each level above the leaves holds the last element of every full node below it.
  explicit Tree(std::span<const T> level) {
    for (; std::ssize(level) > node_size; level = storage_.back()) {
      levels_.push_back(level);
      const auto& above = storage_.emplace_back(std::ssize(level) / node_size);
      for (int64_t node = 0; node < above.size(); ++node) {
        above[node] = level[(node + 1) * node_size - 1];
      }
    }
    std::ranges::fill(root_, level.back());
    std::ranges::copy(level, root_);
    root_size_ = std::ssize(level);
  }

  template <bool after_equals>
  void find(const T* needles, int64_t count, int64_t* HWY_RESTRICT places) const {
    for (int64_t index = 0; index < count; ++index) {
      places[index] = std::min(count_before<after_equals>(root_, needles[index]), root_size_);
    }
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      const T* const elements = level->data();
      // A partial last node borrows from its neighbour, whose elements all come before the needle.
      const int64_t last_node = std::ssize(*level) - node_size;
      for (int64_t index = 0; index < count; ++index) {
        places[index] = std::min(places[index] * node_size, last_node);
        prefetch(elements + places[index]);
      }
      for (int64_t index = 0; index < count; ++index) {
        places[index] += count_before<after_equals>(elements + places[index], needles[index]);
      }
    }
  }

 private:
  template <bool after_equals>
  static HWY_INLINE int64_t count_before(const T* node, T needle) {
    const hn::CappedTag<T, node_size> d;
    const auto needles = hn::Set(d, needle);
    size_t count = 0;
    HWY_UNROLL(4)
    for (size_t first = 0; first < node_size; first += hn::Lanes(d)) {
      const auto elements = hn::LoadU(d, node + first);
      count +=
          hn::CountTrue(d, after_equals ? hn::Le(elements, needles) : hn::Lt(elements, needles));
    }
    return static_cast<int64_t>(count);
  }

  std::vector<Scratch<T>> storage_;
  std::vector<std::span<const T>> levels_;  ///< From the leaves up, without the root.
  T root_[node_size];                       ///< Padded with its last element.
  int64_t root_size_;
};

template <class T>
int64_t bisect(std::span<const T> sorted, T needle, bool after_equals) {
  const auto comes_before = [&](T element) {
    if (std::isnan(needle)) return after_equals || !std::isnan(element);
    return after_equals ? element <= needle : element < needle;
  };
  return std::ranges::partition_point(sorted, comes_before) - sorted.begin();
}

template <class T>
void search_as(const SearchCall& call) {
  const std::span<const T> sorted(call.sorted.buffer->data<T>(), call.sorted.length);
  const T* const needles = call.needles.buffer->data<T>();
  auto* const places = call.output->data<int64_t>();
  const Chunks tasks = Chunks::of_size(call.needles.length, needles_per_task);
  if (call.sorted.length / call.needles.length > elements_per_needle_limit) {
    return tasks.in_parallel([&](Interval part) {
      for (int64_t index = part.first; index < part.end(); ++index) {
        places[index] = bisect(sorted, needles[index], call.after_equals);
      }
    });
  }
  const Tree<T> tree(sorted);
  const auto find =
      call.after_equals ? &Tree<T>::template find<true> : &Tree<T>::template find<false>;
  const int64_t place_of_nan =
      bisect(sorted, std::numeric_limits<T>::quiet_NaN(), call.after_equals);
  tasks.in_parallel([&](Interval part) {
    for (int64_t first = part.first; first < part.end(); first += batch_size) {
      (tree.*find)(needles + first, std::min(batch_size, part.end() - first), places + first);
    }
    for (int64_t index = part.first; index < part.end(); ++index) {
      if (std::isnan(needles[index])) places[index] = place_of_nan;
    }
  });
}

void search_rows(const SearchCall& call) {
  visit_dtype(call.sorted.dtype, [&]<class T>(T) {
    if constexpr (sizeof(T) >= sizeof(int32_t)) search_as<T>(call);
  });
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(search_rows);

void search(const SearchCall& call) { HWY_DYNAMIC_DISPATCH(search_rows)(call); }

}  // namespace strida::cpu
#endif
