#include "cpu/scatter/job.hpp"

#include "cpu/kernels.hpp"
#include "cpu/order/keys.hpp"

namespace strida::cpu {
namespace {

constexpr int64_t tile_size = 256;
/// Threads that write narrower strips of columns fight over cache lines.
constexpr int64_t narrowest_strip = 64;

ScatterOperand operand_of(const Tensor& tensor) {
  const Dims& strides = tensor.layout.strides;
  return {element_at(*tensor.buffer, tensor.dtype, tensor.layout.offset), itemsize(tensor.dtype),
          strides[0], strides[1], strides[2]};
}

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

template <class Index>
class Walk {
 public:
  Walk(const ScatterJob& job, ScatterShare share,
       const std::function<void(const UpdateTile&)>& visit)
      : job_(job), share_(share), visit_(visit) {}

  void run() {
    const ScatterOperand& indices = job_.indices;
    const ScatterOperand& updates = job_.updates;
    const Interval columns = share_.columns;
    const bool is_plain = job_.inner == 1 && indices.count_stride == 1 &&
                          share_.indices.size == job_.extent && job_.count >= tile_size;
    if (is_plain) {
      for (int64_t k = 0; k < tile_size; ++k) even_sources_[k] = k * updates.count_stride;
    }
    for (int64_t slab = 0; slab < job_.outer; ++slab) {
      Line down{job_.count,
                {slab * indices.outer_stride + columns.first * indices.inner_stride,
                 indices.count_stride},
                {slab * updates.outer_stride + columns.first * updates.inner_stride,
                 updates.count_stride},
                {slab * job_.extent * job_.inner + columns.first, 0}};
      if (is_plain) add_whole_tiles(down);
      if (job_.inner == 1 || job_.moves_rows()) {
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

  /// Adjacent indices that are all in range serve as destinations just as they are.
  void add_whole_tiles(Line& line) {
    for (; line.size >= tile_size; line.advance(tile_size)) {
      const Index* tile = indices() + line.index.position;
      const KeyRange<Index> range = range_of(tile, tile_size);
      if (range.low < 0 || range.high >= job_.extent) {
        add({tile_size, line.index, line.source, line.destination});
        continue;
      }
      flush();
      visit_({tile_size, line.destination.position, widened(tile),
              job_.updates.data + line.source.position * job_.updates.width, even_sources_});
    }
  }

  const int64_t* widened(const int64_t* tile) { return tile; }
  const int64_t* widened(const int32_t* tile) {
    std::copy_n(tile, tile_size, destinations_);
    return destinations_;
  }

  [[gnu::always_inline]] void add(Line line) {
    const Index* const given = indices();
    const int64_t extent = job_.extent;
    const int64_t inner = job_.inner;
    const Interval owned = share_.indices;
    while (line.size > 0) {
      int64_t size = size_;
      for (const int64_t rest = std::max<int64_t>(line.size - tile_size, 0); line.size > rest;
           line.advance(1)) {
        const int64_t index = given[line.index.position];
        const int64_t wrapped = index + (index < 0 ? extent : 0);
        if (static_cast<uint64_t>(wrapped) >= static_cast<uint64_t>(extent)) [[unlikely]] {
          report_bad_index(job_.fault, index);
          continue;
        }
        destinations_[size] = line.destination.position + wrapped * inner;
        sources_[size] = line.source.position;
        size += distance(owned.first, wrapped) < static_cast<uint64_t>(owned.size) ? 1 : 0;
      }
      size_ = size;
      if (size >= tile_size) flush();
    }
  }

  void flush() {
    if (size_ == 0) return;
    visit_({size_, 0, destinations_, job_.updates.data, sources_,
            job_.moves_rows() ? share_.columns.size : 1, job_.updates.inner_stride});
    size_ = 0;
  }

  const ScatterJob& job_;
  const ScatterShare share_;
  const std::function<void(const UpdateTile&)>& visit_;
  int64_t size_ = 0;
  // A tile that is not yet full takes up to `tile_size` more.
  int64_t destinations_[2 * tile_size];
  int64_t sources_[2 * tile_size];
  int64_t even_sources_[tile_size];
};

}  // namespace

ScatterJob::ScatterJob(const ScatterCall& call)
    : target(call.target.buffer->data<std::byte>()),
      outer(call.target.layout.shape[0]),
      extent(call.target.layout.shape[1]),
      inner(call.target.layout.shape[2]),
      count(call.indices.layout.shape[1]),
      indices(operand_of(call.indices)),
      updates(operand_of(call.updates)),
      fault(call.fault) {}

ScatterJob ScatterJob::slabs(Interval kept) const {
  ScatterJob part = *this;
  part.outer = kept.size;
  part.target += kept.first * extent * inner * updates.width;
  part.indices.data += kept.first * indices.outer_stride * indices.width;
  part.updates.data += kept.first * updates.outer_stride * updates.width;
  return part;
}

ScatterJob ScatterJob::stretch(Interval kept) const {
  ScatterJob part = *this;
  part.count = kept.size;
  part.indices.data += kept.first * indices.count_stride * indices.width;
  part.updates.data += kept.first * updates.count_stride * updates.width;
  return part;
}

ScatterShare ScatterShare::of(const ScatterJob& job, int64_t share, int64_t count) {
  const auto portion = [&](int64_t total) {
    const int64_t first = total * share / count;
    return Interval{first, total * (share + 1) / count - first};
  };
  if (job.inner >= count * narrowest_strip) return {{0, job.extent}, portion(job.inner)};
  return {portion(job.extent), {0, job.inner}};
}

void walk_updates(const ScatterJob& job, ScatterShare share,
                  const std::function<void(const UpdateTile&)>& visit) {
  if (job.indices.width == sizeof(int32_t)) return Walk<int32_t>(job, share, visit).run();
  Walk<int64_t>(job, share, visit).run();
}

}  // namespace strida::cpu
