#include "cpu/order/networks.hpp"

#include <algorithm>
#include <bit>

#include "core/settings.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/order/networks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Transposes a square of keys whose side is one 128-bit vector.
HWY_INLINE void transpose_square(const int64_t* from, int64_t from_stride, int64_t* to,
                                 int64_t to_stride) {
  const hn::Full128<int64_t> d;
  const auto top = hn::LoadU(d, from);
  const auto bottom = hn::LoadU(d, from + from_stride);
  hn::StoreU(hn::InterleaveLower(d, top, bottom), d, to);
  hn::StoreU(hn::InterleaveUpper(d, top, bottom), d, to + to_stride);
}

HWY_INLINE void transpose_square(const int32_t* from, int64_t from_stride, int32_t* to,
                                 int64_t to_stride) {
  const hn::Full128<int32_t> d;
  const auto row = [&](int index) HWY_ATTR { return hn::LoadU(d, from + index * from_stride); };
  const auto even_left = hn::InterleaveLower(d, row(0), row(2));
  const auto even_right = hn::InterleaveUpper(d, row(0), row(2));
  const auto odd_left = hn::InterleaveLower(d, row(1), row(3));
  const auto odd_right = hn::InterleaveUpper(d, row(1), row(3));
  hn::StoreU(hn::InterleaveLower(d, even_left, odd_left), d, to);
  hn::StoreU(hn::InterleaveUpper(d, even_left, odd_left), d, to + to_stride);
  hn::StoreU(hn::InterleaveLower(d, even_right, odd_right), d, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(d, even_right, odd_right), d, to + 3 * to_stride);
}

/// `to[j, i] = from[i, j]` for i below `height` and j below `width`.
template <class Key>
HWY_INLINE void transpose(const Key* from, int64_t from_stride, int64_t height, int64_t width,
                          Key* to, int64_t to_stride) {
  constexpr auto side = static_cast<int64_t>(hn::MaxLanes(hn::Full128<Key>{}));
  if (height < side || width < side) {
    for (int64_t i = 0; i < height; ++i) {
      for (int64_t j = 0; j < width; ++j) to[j * to_stride + i] = from[i * from_stride + j];
    }
    return;
  }
  // The last square in each direction steps back to fit, and overlaps its neighbour.
  for (int64_t top = 0; top < height; top += side) {
    const int64_t i = std::min(top, height - side);
    for (int64_t left = 0; left < width; left += side) {
      const int64_t j = std::min(left, width - side);
      transpose_square(from + i * from_stride + j, from_stride, to + j * to_stride + i, to_stride);
    }
  }
}

/// A few rows, transposed so that their keys at one position are adjacent.
template <class Key>
class Columns {
 public:
  static constexpr int64_t height = network_rows<Key>;

  HWY_INLINE Columns(const Key* keys, int64_t rows, int64_t length) : rows_(rows), length_(length) {
    if (rows < height) std::fill_n(keys_, length * height, Key{0});
    transpose(keys, length, rows, length, keys_, height);
  }

  HWY_INLINE void store(Key* keys) const {
    transpose(keys_, height, length_, rows_, keys, length_);
  }

  /// Batcher's merge exchange, which suits any length.
  HWY_INLINE void sort() {
    const auto half = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length_)) / 2);
    for (int64_t bit = half; bit > 0; bit /= 2) {
      exchange_all(bit, 0, bit);
      for (int64_t reach = half; reach > bit; reach /= 2) exchange_all(bit, bit, reach - bit);
    }
  }

  /// Finds the first of the longest runs in each sorted row.
  HWY_INLINE void longest_runs(Key* modes, int64_t* counts) const {
    HWY_ALIGN Key best_keys[height];
    HWY_ALIGN Key best_runs[height];
    const auto one = hn::Set(d, 1);
    for (int64_t lane = 0; lane < height; lane += lanes) {
      auto previous = hn::Load(d, keys_ + lane);
      auto run = one;
      auto best_key = previous;
      auto best_run = one;
      for (int64_t position = 1; position < length_; ++position) {
        const auto key = hn::Load(d, keys_ + position * height + lane);
        run = hn::Add(hn::IfThenElseZero(hn::Eq(key, previous), run), one);
        best_key = hn::IfThenElse(hn::Gt(run, best_run), key, best_key);
        best_run = hn::Max(run, best_run);
        previous = key;
      }
      hn::Store(best_key, d, best_keys + lane);
      hn::Store(best_run, d, best_runs + lane);
    }
    std::copy_n(best_keys, rows_, modes);
    std::copy_n(best_runs, rows_, counts);
  }

 private:
  static constexpr hn::CappedTag<Key, height> d{};
  static constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(d));

  /// Orders each position whose `bit` equals `wanted` with the one `gap` after it.
  HWY_INLINE void exchange_all(int64_t bit, int64_t wanted, int64_t gap) {
    const int64_t end = length_ - gap;
    for (int64_t pair = 0;; ++pair) {
      const int64_t position = pair + (pair & -bit) + wanted;  // `pair` with that bit slipped in
      if (position >= end) return;
      exchange(keys_ + position * height, keys_ + (position + gap) * height);
    }
  }

  static HWY_INLINE void exchange(Key* lower, Key* upper) {
#pragma GCC unroll 4
    for (int64_t lane = 0; lane < height; lane += lanes) {
      const auto left = hn::Load(d, lower + lane);
      const auto right = hn::Load(d, upper + lane);
      hn::Store(hn::Min(left, right), d, lower + lane);
      hn::Store(hn::Max(left, right), d, upper + lane);
    }
  }

  HWY_ALIGN Key keys_[longest_network * height];
  int64_t rows_, length_;
};

template <class Key>
void sort_across_lanes(Key* keys, int64_t rows, int64_t length) {
  for (int64_t row = 0; row < rows; row += network_rows<Key>) {
    Columns<Key> columns(keys + row * length, std::min(network_rows<Key>, rows - row), length);
    columns.sort();
    columns.store(keys + row * length);
  }
}

template <class Key>
void modes_across_lanes(const Key* keys, int64_t rows, int64_t length, Key* modes,
                        int64_t* counts) {
  for (int64_t row = 0; row < rows; row += network_rows<Key>) {
    Columns<Key> columns(keys + row * length, std::min(network_rows<Key>, rows - row), length);
    columns.sort();
    columns.longest_runs(modes + row, counts + row);
  }
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

template <class Key>
bool choose_network(int64_t rows, int64_t length) {
  return length <= longest_network && choose(Strategy::direct, 2 * rows >= network_rows<Key>);
}

template <class Key>
void sort_by_network(Key* keys, int64_t rows, int64_t length) {
  HWY_EXPORT_T(targets, sort_across_lanes<Key>);
  HWY_DYNAMIC_DISPATCH_T(targets)(keys, rows, length);
}

template <class Key>
void modes_by_network(const Key* keys, int64_t rows, int64_t length, Key* modes, int64_t* counts) {
  HWY_EXPORT_T(targets, modes_across_lanes<Key>);
  HWY_DYNAMIC_DISPATCH_T(targets)(keys, rows, length, modes, counts);
}

template bool choose_network<int32_t>(int64_t, int64_t);
template bool choose_network<int64_t>(int64_t, int64_t);
template void sort_by_network(int32_t*, int64_t, int64_t);
template void sort_by_network(int64_t*, int64_t, int64_t);
template void modes_by_network(const int32_t*, int64_t, int64_t, int32_t*, int64_t*);
template void modes_by_network(const int64_t*, int64_t, int64_t, int64_t*, int64_t*);

}  // namespace strida::cpu
#endif
