#include "cpu/region/gather.hpp"

#include <cstdlib>
#include <cstring>

#include "cpu/kernels.hpp"

namespace strida::cpu {
namespace {

/// How many indices ahead the source is prefetched.
constexpr int64_t prefetch_distance = 32;
/// A source of up to this size is in a cache already.
constexpr int64_t cached_bytes = 1 << 20;

/// Turns indices into offsets in the source.
class IndexCheck {
 public:
  explicit IndexCheck(const Access& access)
      : extent_(access.gather.extent), stride_(access.gather.stride), fault_(access.gather.fault) {}

  int64_t offset_of(int64_t index) const {
    const int64_t wrapped = index < 0 ? index + extent_ : index;
    if (static_cast<uint64_t>(wrapped) < static_cast<uint64_t>(extent_)) [[likely]] {
      return wrapped * stride_;
    }
    report_bad_index(fault_, index);
    return 0;
  }

  bool spans_more_than(int64_t elements) const { return extent_ * std::abs(stride_) > elements; }

 private:
  int64_t extent_, stride_;
  const FaultSlot& fault_;
};

// In the axes below, `from` is the stride of the source and `to` that of the indices.

/// Each run has a single index, as in a take of rows.
template <class T, class Index>
void gather_runs(T* tile, const T* source, const Index* indices, const IndexCheck check, Move outer,
                 Move inner) {
  constexpr int64_t long_run = 8;
  for (int64_t run = 0; run < outer.extent; ++run, tile += inner.extent) {
    if (const int64_t ahead = run + prefetch_distance; ahead < outer.extent) {
      __builtin_prefetch(source + ahead * outer.from + check.offset_of(indices[ahead * outer.to]));
    }
    const T* from = source + run * outer.from + check.offset_of(indices[run * outer.to]);
    if (inner.from == 1 && inner.extent >= long_run) {
      std::memcpy(tile, from, inner.extent * sizeof(T));
    } else {
      for (int64_t place = 0; place < inner.extent; ++place) tile[place] = from[place * inner.from];
    }
  }
}

template <class T, class Index>
void gather_elements(T* tile, const T* source, const Index* indices, const IndexCheck check,
                     Move outer, Move inner) {
  for (int64_t run = 0; run < outer.extent; ++run, source += outer.from, indices += outer.to) {
    const auto element = [&](int64_t place) {
      return source + place * inner.from + check.offset_of(indices[place * inner.to]);
    };
    int64_t place = 0;
    if (check.spans_more_than(cached_bytes / sizeof(T))) {
      for (; place + prefetch_distance < inner.extent; ++place) {
        __builtin_prefetch(element(place + prefetch_distance));
        *tile++ = *element(place);
      }
    }
    for (; place < inner.extent; ++place) *tile++ = *element(place);
  }
}

template <class T, class Index>
void gather(T* tile, const T* source, const Access& access, const GatherIndices& indices,
            const Box& box) {
  // Two axes of extent 1 come first, so that there is always a plane.
  std::array<Move, Box::axis_limit + 2> axes;
  axes[0] = axes[1] = {1, 0, 0};
  int64_t dense = 1;
  for (int place = box.rank - 1; place >= 0; --place) {
    const int axis = box.axes[place];
    const int64_t index_stride = indices.strides != nullptr ? (*indices.strides)[axis] : dense;
    axes[place + 2] = {box.extents[place], access.strides[axis], index_stride};
    dense *= box.extents[place];
  }
  const Move outer = axes[box.rank];
  const Move inner = axes[box.rank + 1];
  const auto gather_plane = inner.to == 0 ? gather_runs<T, Index> : gather_elements<T, Index>;
  for_each_offset(axes.data(), box.rank, [&](int64_t source_offset, int64_t index_offset) {
    gather_plane(tile, source + source_offset,
                 reinterpret_cast<const Index*>(indices.first) + index_offset, IndexCheck(access),
                 outer, inner);
    tile += outer.extent * inner.extent;
  });
}

}  // namespace

void gather_box(std::byte* tile, const std::byte* memory, const Access& access,
                const GatherIndices& indices, const Box& box, int width) {
  visit_width(width, [&]<class T>(T) {
    const auto loop = indices.width == sizeof(int32_t) ? gather<T, int32_t> : gather<T, int64_t>;
    loop(reinterpret_cast<T*>(tile), reinterpret_cast<const T*>(memory), access, indices, box);
  });
}

}  // namespace strida::cpu
