#include "cpu/scatter/walk.hpp"

#include "cpu/kernels.hpp"
#include "cpu/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scatter/walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<int64_t> d;
using Positions = hn::Vec<decltype(d)>;
constexpr auto lanes = static_cast<int64_t>(hn::MaxLanes(d));

/// Small enough that loading the next tile overlaps the work on this one.
constexpr int64_t tile_size = 128;

/// A position that moves evenly.
struct Progression {
  int64_t position, step;
};

/// Updates along one axis.
struct Line {
  int64_t size;
  Progression index, source;
  Progression destination;  ///< Where index 0 would send the update.

  void advance(int64_t steps) {
    size -= steps;
    index.position += steps * index.step;
    source.position += steps * source.step;
    destination.position += steps * destination.step;
  }
};

HWY_INLINE Positions load_indices(const int64_t* indices) { return hn::LoadU(d, indices); }
HWY_INLINE Positions load_indices(const int32_t* indices) {
  return hn::PromoteTo(d, hn::LoadU(hn::Rebind<int32_t, decltype(d)>{}, indices));
}

template <class Index>
class Walk {
 public:
  Walk(const ScatterJob& job, ScatterShare share, const TileVisitor& visit)
      : job_(job), share_(share), visit_(visit) {}

  void run() {
    const ScatterOperand& indices = job_.indices;
    const ScatterOperand& updates = job_.updates;
    const Interval columns = share_.columns;
    const bool runs_down = job_.inner == 1 || job_.moves_rows();
    for (int64_t lane = 0; lane < lanes; ++lane) {
      source_steps_[lane] = lane * (runs_down ? updates.count_stride : updates.inner_stride);
      destination_steps_[lane] = runs_down ? 0 : lane;
    }
    for (int64_t slab = 0; slab < job_.outer; ++slab) {
      Line down{job_.count,
                {slab * indices.outer_stride + columns.first * indices.inner_stride,
                 indices.count_stride},
                {slab * updates.outer_stride + columns.first * updates.inner_stride,
                 updates.count_stride},
                {slab * job_.extent * job_.inner + columns.first, 0}};
      if (runs_down) {
        add(down);
        continue;
      }
      for (; down.size > 0; down.advance(1)) {
        add({columns.size,
             {down.index.position, indices.inner_stride},
             {down.source.position, updates.inner_stride},
             {down.destination.position, 1}});
      }
    }
    flush();
  }

 private:
  const Index* indices() const { return reinterpret_cast<const Index*>(job_.indices.data); }

  HWY_INLINE void add(Line line) {
    while (line.size > 0) {
      const int64_t count = std::min(line.size, tile_size);
      const int64_t done = line.index.step == 1 && count >= lanes ? add_vectors(line, count) : 0;
      line.advance(done);
      add_one_by_one(line, count - done);
      line.advance(count - done);
      if (size_ >= tile_size) flush();
    }
  }

  /// Adds whole vectors of adjacent indices, and gives their number: 0 if one is out of range.
  HWY_INLINE int64_t add_vectors(const Line& line, int64_t count) {
    const bool is_plain = job_.inner == 1 && share_.indices.size == job_.extent;
    return is_plain ? add_vectors<true>(line, count) : add_vectors<false>(line, count);
  }

  template <bool is_plain>
  HWY_INLINE int64_t add_vectors(const Line& line, int64_t count) {
    const Index* given = indices() + line.index.position;
    const bool owns_all = is_plain || share_.indices.size == job_.extent;
    const auto extent = hn::Set(d, job_.extent);
    const auto last = hn::Set(d, job_.extent - 1);
    const auto inner = hn::Set(d, job_.inner);
    const auto owned_first = hn::Set(d, share_.indices.first);
    const auto owned_end = hn::Set(d, share_.indices.end());
    const auto source_step = hn::Set(d, lanes * line.source.step);
    const auto origin_step = hn::Set(d, lanes * line.destination.step);
    auto source = hn::Add(hn::Set(d, line.source.position), hn::Load(d, source_steps_));
    auto origin = hn::Add(hn::Set(d, line.destination.position), hn::Load(d, destination_steps_));
    auto faults = hn::Zero(d);  // negative once an index is out of range
    int64_t size = size_;
    int64_t done = 0;
    for (; done + lanes <= count; done += lanes) {
      prefetch(given + done, stream_lead_bytes);
      auto index = load_indices(given + done);
      index = hn::Add(index, hn::IfNegativeThenElseZero(index, extent));
      faults = hn::Or3(faults, index, hn::Sub(last, index));
      const auto destination = hn::Add(origin, is_plain ? index : hn::Mul(index, inner));
      if (owns_all) {
        hn::StoreU(destination, d, destinations_ + size);
        hn::StoreU(source, d, sources_ + size);
        size += lanes;
      } else {
        const auto owned = hn::AndNot(hn::Lt(index, owned_first), hn::Lt(index, owned_end));
        hn::CompressStore(destination, owned, d, destinations_ + size);
        size += static_cast<int64_t>(hn::CompressStore(source, owned, d, sources_ + size));
      }
      source = hn::Add(source, source_step);
      origin = hn::Add(origin, origin_step);
    }
    if (!hn::AllFalse(d, hn::IsNegative(faults))) return 0;
    size_ = size;
    return done;
  }

  HWY_INLINE void add_one_by_one(Line line, int64_t count) {
    const Index* const given = indices();
    const int64_t extent = job_.extent;
    const int64_t inner = job_.inner;
    const Interval owned = share_.indices;
    int64_t size = size_;
    for (; count > 0; --count, line.advance(1)) {
      const int64_t index = given[line.index.position];
      const int64_t wrapped = index + (index < 0 ? extent : 0);
      if (!Interval{0, extent}.contains(wrapped)) [[unlikely]] {
        report_bad_index(job_.fault, index);
        continue;
      }
      destinations_[size] = line.destination.position + wrapped * inner;
      sources_[size] = line.source.position;
      size += owned.contains(wrapped) ? 1 : 0;
    }
    size_ = size;
  }

  void flush() {
    if (size_ == 0) return;
    visit_({size_, destinations_, job_.updates.data, sources_,
            job_.moves_rows() ? share_.columns.size : 1, job_.updates.inner_stride});
    size_ = 0;
  }

  // A tile that is not yet full takes up to `tile_size` more.
  HWY_ALIGN int64_t destinations_[2 * tile_size];
  HWY_ALIGN int64_t sources_[2 * tile_size];
  /// From the first lane of a vector to each.
  HWY_ALIGN int64_t source_steps_[lanes];
  HWY_ALIGN int64_t destination_steps_[lanes];
  const ScatterJob job_;
  const ScatterShare share_;
  const TileVisitor& visit_;
  int64_t size_ = 0;
};

void walk(const ScatterJob& job, ScatterShare share, const TileVisitor& visit) {
  if (job.indices.width == sizeof(int32_t)) return Walk<int32_t>(job, share, visit).run();
  Walk<int64_t>(job, share, visit).run();
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

HWY_EXPORT(walk);

void walk_updates(const ScatterJob& job, ScatterShare share, const TileVisitor& visit) {
  HWY_DYNAMIC_DISPATCH(walk)(job, share, visit);
}

}  // namespace strida::cpu
#endif
