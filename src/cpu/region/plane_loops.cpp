#include "cpu/region/plane_loops.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/dtype.hpp"
#include "cpu/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/region/plane_loops.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Shuffles work within blocks of this many bytes.
constexpr size_t block_bytes = 16;
constexpr int64_t line_bytes = 64;

/// Wider vectors gain nothing in moving data, and fit fewer short axes.
template <class T>
using MoveTag = hn::CappedTag<T, 2 * block_bytes / sizeof(T)>;

template <class T>
struct Plane {
  T* to;
  const T* from;
  Move outer, inner;

  /// Walks an axis from its other end.
  void flip(Move& axis) {
    to += (axis.extent - 1) * axis.to;
    from += (axis.extent - 1) * axis.from;
    axis = {axis.extent, -axis.from, -axis.to};
  }
};

// Copying an element twice does no harm, so each loop ends with a step that overlaps the one before
// it, and an axis shorter than a vector takes a narrower vector.

/// Fills each run of the destination with `read(d, source, index)`.
template <class D, class T, class Read>
void write_runs(D d, const Plane<T> plane, const Read& read) {
  constexpr int64_t lanes = hn::MaxLanes(D{});
  const int64_t last = plane.inner.extent - lanes;
  if constexpr (lanes > 1) {
    if (last < 0) return write_runs(hn::Half<D>{}, plane, read);
  }
  for (int64_t run = 0; run < plane.outer.extent; ++run) {
    T* to = plane.to + run * plane.outer.to;
    const T* from = plane.from + run * plane.outer.from;
    for (int64_t index = 0; index < last; index += lanes) {
      hn::StoreU(read(d, from, index), d, to + index);
    }
    hn::StoreU(read(d, from, last), d, to + last);
  }
}

struct ReadForwards {
  template <class D>
  HWY_INLINE hn::Vec<D> operator()(D d, const hn::TFromD<D>* from, int64_t index) const {
    return hn::LoadU(d, from + index);
  }
};
struct ReadBackwards {
  template <class D>
  HWY_INLINE hn::Vec<D> operator()(D d, const hn::TFromD<D>* from, int64_t index) const {
    return hn::Reverse(d, hn::LoadU(d, from - index - (hn::MaxLanes(d) - 1)));
  }
};
struct ReadRepeated {
  template <class D>
  HWY_INLINE hn::Vec<D> operator()(D d, const hn::TFromD<D>* from, int64_t /*index*/) const {
    return hn::Set(d, *from);
  }
};
struct ReadAlternate {
  template <class D>
  HWY_INLINE hn::Vec<D> operator()(D d, const hn::TFromD<D>* from, int64_t index) const {
    const auto low = hn::LoadU(d, from + 2 * index);
    if constexpr (hn::MaxLanes(D{}) == 1) {
      return low;
    } else {
      // Loaded one element early, so that nothing past the last wanted element is read.
      const auto high = hn::LoadU(d, from + 2 * index + hn::MaxLanes(d) - 1);
      return hn::ConcatEven(d, hn::DupOdd(high), low);
    }
  }
};

template <class T>
void copy_elements(Plane<T> plane) {
  constexpr int64_t short_axis = 8;
  if (plane.inner.extent < std::min(short_axis, plane.outer.extent)) {
    std::swap(plane.inner, plane.outer);
  }
  for (int64_t run = 0; run < plane.outer.extent; ++run) {
    T* to = plane.to + run * plane.outer.to;
    const T* from = plane.from + run * plane.outer.from;
    HWY_UNROLL(4)
    for (int64_t index = 0; index < plane.inner.extent; ++index) {
      to[index * plane.inner.to] = from[index * plane.inner.from];
    }
  }
}

/// Transposes `side` elements from each of as many source runs as a vector has lanes, and keeps one
/// in `step`.
template <int side, int step, class D, class T>
HWY_INLINE void transpose_block(D d, T* to, int64_t to_pitch, const T* from, int64_t from_pitch) {
  hn::Vec<D> vectors[side];
  HWY_UNROLL(16)
  for (int run = 0; run < side; ++run) {
    if constexpr (hn::MaxLanes(D{}) == side) {
      vectors[run] = hn::LoadU(d, from + run * from_pitch);
    } else {
      const hn::Half<D> half;
      vectors[run] = hn::Combine(d, hn::LoadU(half, from + (run + side) * from_pitch),
                                 hn::LoadU(half, from + run * from_pitch));
    }
  }
  // log2(side) perfect shuffles make a transposition.
  constexpr int rounds = std::countr_zero(unsigned{side});
  HWY_UNROLL(4)
  for (int round = 0; round < rounds; ++round) {
    hn::Vec<D> shuffled[side];
    HWY_UNROLL(8)
    for (int pair = 0; pair < side / 2; ++pair) {
      shuffled[2 * pair] = hn::InterleaveLower(d, vectors[pair], vectors[pair + side / 2]);
      shuffled[2 * pair + 1] = hn::InterleaveUpper(d, vectors[pair], vectors[pair + side / 2]);
    }
    HWY_UNROLL(16)
    for (int run = 0; run < side; ++run) vectors[run] = shuffled[run];
  }
  HWY_UNROLL(16)
  for (int run = 0; run < side / step; ++run)
    hn::StoreU(vectors[run * step], d, to + run * to_pitch);
}

template <class T>
HWY_INLINE void prefetch_runs(const T* first, int64_t runs, int64_t pitch, int64_t length) {
  for (int64_t run = 0; run < runs; ++run) {
    for (int64_t index = 0; index < length; index += line_bytes / sizeof(T)) {
      __builtin_prefetch(first + run * pitch + index, /*write*/ 0, /*second-level cache*/ 2);
    }
  }
}

/// The source moves by `step` along `outer`, and the destination is contiguous along `inner`.
template <int step, class D, class T>
void transpose(D d, const Plane<T> plane) {
  constexpr int64_t lanes = hn::MaxLanes(D{});
  constexpr int side = std::min<int>(lanes, block_bytes / sizeof(T));
  constexpr int64_t runs_ahead = std::max<int64_t>(lanes, 16);
  const int64_t last_run = plane.inner.extent - lanes;
  constexpr int block_columns = side / step;
  // A block reads the gap after each column, which the last column may not have.
  const int64_t columns = plane.outer.extent - (step > 1 ? 1 : 0);
  const int64_t last_column = columns - block_columns;
  if (last_run < 0 || last_column < 0) {
    if constexpr (lanes > 2) return transpose<step>(hn::Half<D>{}, plane);
    return copy_elements(plane);
  }
  for (int64_t next_run = 0; next_run < plane.inner.extent; next_run += lanes) {
    const int64_t run = std::min(next_run, last_run);
    prefetch_runs(plane.from + (run + runs_ahead) * plane.inner.from, lanes, plane.inner.from,
                  columns * step);
    for (int64_t next_column = 0; next_column < columns; next_column += block_columns) {
      const int64_t column = std::min(next_column, last_column);
      transpose_block<side, step>(d, plane.to + column * plane.outer.to + run, plane.outer.to,
                                  plane.from + run * plane.inner.from + column * step,
                                  plane.inner.from);
    }
  }
  if constexpr (step > 1) {
    copy_elements<T>(
        {plane.to + columns * plane.outer.to, plane.from + columns * step, {1, 0, 0}, plane.inner});
  }
}

/// A transposition from a few runs into adjacent groups, as from planes to pixels.
template <int channels, class T>
void interleave(const Plane<T> plane) {
  const MoveTag<T> d;
  constexpr int64_t lanes = hn::MaxLanes(d);
  for (int64_t next = 0; next < plane.outer.extent; next += lanes) {
    const int64_t index = std::min(next, plane.outer.extent - lanes);
    const auto run = [&](int channel) HWY_ATTR {
      return hn::LoadU(d, plane.from + channel * plane.inner.from + index);
    };
    T* to = plane.to + index * channels;
    if constexpr (channels == 2) hn::StoreInterleaved2(run(0), run(1), d, to);
    if constexpr (channels == 3) hn::StoreInterleaved3(run(0), run(1), run(2), d, to);
    if constexpr (channels == 4) hn::StoreInterleaved4(run(0), run(1), run(2), run(3), d, to);
  }
}

template <int channels, class T>
void deinterleave(const Plane<T> plane) {
  const MoveTag<T> d;
  constexpr int64_t lanes = hn::MaxLanes(d);
  for (int64_t next = 0; next < plane.inner.extent; next += lanes) {
    const int64_t index = std::min(next, plane.inner.extent - lanes);
    hn::Vec<MoveTag<T>> runs[channels];
    const T* from = plane.from + index * channels;
    prefetch_bytes(from, channels * lanes * sizeof(T), stream_lead_bytes);
    if constexpr (channels == 2) hn::LoadInterleaved2(d, from, runs[0], runs[1]);
    if constexpr (channels == 3) hn::LoadInterleaved3(d, from, runs[0], runs[1], runs[2]);
    if constexpr (channels == 4) hn::LoadInterleaved4(d, from, runs[0], runs[1], runs[2], runs[3]);
    HWY_UNROLL(4)
    for (int run = 0; run < channels; ++run) {
      hn::StoreU(runs[run], d, plane.to + run * plane.outer.to + index);
    }
  }
}

/// Takes the transposition if one side is made of adjacent groups of `channels` elements.
template <int channels, class T>
bool transpose_groups(const Plane<T>& plane) {
  constexpr int64_t lanes = hn::MaxLanes(MoveTag<T>{});
  const auto& [to, from, outer, inner] = plane;
  if (inner.extent == channels && outer.to == channels && outer.extent >= lanes) {
    interleave<channels>(plane);
    return true;
  }
  if (outer.extent == channels && inner.from == channels && inner.extent >= lanes) {
    deinterleave<channels>(plane);
    return true;
  }
  return false;
}

template <class T>
void copy_plane_of(Plane<T> plane) {
  const MoveTag<T> d;
  if (plane.inner.to == -1) plane.flip(plane.inner);
  if (plane.inner.to != 1) return copy_elements(plane);
  if (plane.inner.from == 1) return write_runs(d, plane, ReadForwards{});
  if (plane.inner.from == -1) return write_runs(d, plane, ReadBackwards{});

  const bool crosses = std::abs(plane.outer.from) == 1 && plane.outer.extent > 1;
  if (crosses) {
    if (plane.outer.from == -1) plane.flip(plane.outer);
    if (transpose_groups<2>(plane) || transpose_groups<3>(plane) || transpose_groups<4>(plane))
      return;
  }
  if (plane.inner.from == 0) return write_runs(d, plane, ReadRepeated{});
  if (plane.inner.from == 2) return write_runs(d, plane, ReadAlternate{});
  if (crosses) return transpose<1>(d, plane);
  if constexpr (sizeof(T) >= sizeof(float)) {  // a part of a complex array
    if (plane.outer.from == 2) return transpose<2>(d, plane);
  }
  copy_elements(plane);
}

template <class T>
void copy_plane_as(std::byte* to, const std::byte* from, const Move& outer, const Move& inner) {
  copy_plane_of<T>({reinterpret_cast<T*>(to), reinterpret_cast<const T*>(from), outer, inner});
}

void copy_any_plane(std::byte* to, const std::byte* from, const Move& outer, const Move& inner,
                    int width) {
  visit_width(width, [&]<class T>(T) { copy_plane_as<T>(to, from, outer, inner); });
}

void stream_bytes(std::byte* destination, const std::byte* source, int64_t bytes) {
  const hn::ScalableTag<uint8_t> d;
  auto* to = reinterpret_cast<uint8_t*>(destination);
  const auto* from = reinterpret_cast<const uint8_t*>(source);
  const auto first = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(to) % line_bytes);
  const int64_t end = first + (bytes - first) / line_bytes * line_bytes;
  if (first > 0) std::memcpy(to, from, first);
  for (int64_t index = first; index < end; index += hn::MaxLanes(d)) {
    hn::Stream(hn::LoadU(d, from + index), d, to + index);
  }
  if (end < bytes) std::memcpy(to + end, from + end, bytes - end);
}

void write_any_sequence(int64_t* to, int64_t first, int64_t step, int64_t count) {
  const hn::ScalableTag<int64_t> d;
  constexpr int64_t lanes = hn::MaxLanes(d);
  int64_t index = 0;
  if (count >= lanes) {
    auto values = hn::MulAdd(hn::Iota(d, 0), hn::Set(d, step), hn::Set(d, first));
    for (; index + lanes <= count; index += lanes) {
      hn::StoreU(values, d, to + index);
      values = hn::Add(values, hn::Set(d, step * lanes));
    }
  }
  for (; index < count; ++index) to[index] = first + index * step;
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(copy_any_plane);
HWY_EXPORT(stream_bytes);
HWY_EXPORT(write_any_sequence);

void copy_plane(std::byte* to, const std::byte* from, Move outer, Move inner, int width) {
  HWY_DYNAMIC_DISPATCH(copy_any_plane)(to, from, outer, inner, width);
}

void stream_plane(std::byte* to, const std::byte* from, Move outer, Move inner, int width) {
  constexpr int64_t least_run_bytes = 512;
  const int64_t bytes = inner.extent * width;
  if (inner.from != 1 || inner.to != 1 || bytes < least_run_bytes) {
    return copy_plane(to, from, outer, inner, width);
  }
  for (int64_t run = 0; run < outer.extent; ++run) {
    HWY_DYNAMIC_DISPATCH(stream_bytes)(to + run * outer.to * width, from + run * outer.from * width,
                                       bytes);
  }
}

void finish_streaming() { hwy::FlushStream(); }

void write_sequence(int64_t* to, int64_t first, int64_t step, int64_t count) {
  HWY_DYNAMIC_DISPATCH(write_any_sequence)(to, first, step, count);
}

}  // namespace strida::cpu
#endif
