#include <algorithm>
#include <bit>

#include "core/layout.hpp"
#include "gpu/kernels/matmul.hpp"

// A group for each slice of each tile of the output, with the sums in registers.

namespace strida::gpu::matrices {
namespace {

/// Neighbouring rows that move through group memory as one vector.
constexpr int bundle = 4;

struct Tiling {
  int rows, columns, depth;

  static int threads_along(int side) { return std::min(side / bundle, 16); }
  int threads() const { return threads_along(rows) * threads_along(columns); }
  int64_t tiles(const Product& product) const {
    return product.batch * ceil_div(product.rows(), rows) * ceil_div(product.columns(), columns);
  }
};

Tiling tiling_for(const Product& product, const Abilities& device) {
  constexpr uint64_t narrow = 16, usual = 64, wide = 128;
  constexpr int deep = 16;
  const auto within = [&](uint64_t longest) {
    const auto side = [&](uint64_t extent) {
      return static_cast<int>(std::clamp(std::bit_ceil(extent), narrow, longest));
    };
    return Tiling{side(product.rows()), side(product.columns()), deep};
  };
  const bool wide_pays =
      product.dtype == float32 && within(wide).tiles(product) >= device.processors;
  Tiling tiling = within(wide_pays ? wide : usual);
  const int bytes = (tiling.rows + tiling.columns + 2 * bundle) * deep * itemsize(product.dtype);
  if (bytes > device.group_memory_bytes) tiling.depth /= 2;
  return tiling;
}

Slices slices_for_tiles(const Product& product, const Tiling& tiling, const Abilities& device) {
  constexpr int64_t fewest_terms = 128, most_terms = 4096, threads_per_processor = 512;
  const int64_t filling = std::min(
      device.processors * threads_per_processor / (tiling.tiles(product) * tiling.threads()),
      product.depth / fewest_terms);
  return {
      affordable_slices(product, std::max(filling, ceil_div(product.depth, most_terms)), device)};
}

/// One factor's part of a tile, [depth, side] in group memory. It gets there by way of registers,
/// so that the next part is on its way while this one is used.
class Panel {
 public:
  struct Source {
    FactorReader reader;
    Value matrix, first_row, extent;
    bool contiguous_depth;
  };

  Panel(const Source& source, DType dtype, int side, int depth)
      : reader_(source.reader), side_(side), staged_(group_array(dtype, depth * pitch())) {
    const int bundles = side / bundle;
    for (int first = 0; first < bundles * depth; first += group_size()) {
      const Value place = (first + thread_index()) % (bundles * depth);
      Share share{.level = source.contiguous_depth ? place % depth : place / bundles,
                  .row = (source.contiguous_depth ? place / depth : place % bundles) * bundle};
      for (int member = 0; member < bundle; ++member) {
        // Rows past the edge repeat the last one, and their sums are never stored.
        const Value row = min(source.first_row + share.row + member, source.extent - 1);
        share.starts.push_back(reader_.start(source.matrix, row));
        share.elements.emplace_back(register_type(dtype), 0);
      }
      shares_.push_back(share);
    }
  }

  /// Reads the part at this depth into registers, with zeros from `end` on.
  void fetch(Value depth, Value end) const {
    for (const Share& share : shares_) {
      const Value term = depth + share.level;
      for (int member = 0; member < bundle; ++member) {
        share.elements[member] =
            select(term < end, reader_.load(share.starts[member], min(term, end - 1)), 0);
      }
    }
  }

  void publish() const {
    for (const Share& share : shares_) {
      staged_.store_vector(share.level * pitch() + share.row,
                           {share.elements.begin(), share.elements.end()});
    }
  }

  /// The rows of the tile that fall to a thread at this place along the side.
  Values rows_of(Value place) const {
    Values rows;
    for (int first = 0; first < side_; first += Tiling::threads_along(side_) * bundle) {
      for (int member = 0; member < bundle; ++member)
        rows.push_back(place * bundle + (first + member));
    }
    return rows;
  }

  Values read(const Values& rows, Value level) const {
    Values elements;
    for (size_t first = 0; first < rows.size(); first += bundle) {
      const Values vector = staged_.load_vector(level * pitch() + rows[first], bundle);
      elements.insert(elements.end(), vector.begin(), vector.end());
    }
    return elements;
  }

 private:
  /// A bundle that this thread carries.
  struct Share {
    Value level, row;
    Values starts;
    std::vector<Variable> elements;
  };

  /// Padded, so that the levels of one row lie in different banks.
  int pitch() const { return side_ + bundle; }

  FactorReader reader_;
  int side_;
  Memory staged_;
  std::vector<Share> shares_;
};

/// The outputs of a tile that one thread sums.
struct RegisterTile {
  Values rows, columns;
  std::vector<Variable> sums;

  RegisterTile(const Panel& left, const Panel& right, const Tiling& tiling, DType dtype)
      : rows(left.rows_of(thread_index() / Tiling::threads_along(tiling.columns))),
        columns(right.rows_of(thread_index() % Tiling::threads_along(tiling.columns))) {
    while (sums.size() < rows.size() * columns.size()) sums.emplace_back(register_type(dtype), 0);
  }

  void add_level(const Panel& left, const Panel& right, Value level) const {
    const Values across = right.read(columns, level);
    auto sum = sums.begin();
    for (const Value& a : left.read(rows, level)) {
      for (const Value& b : across) {
        *sum = fma(a, b, *sum);
        ++sum;
      }
    }
  }

  void add_terms(const Panel& left, const Panel& right, Value first, Value end, int levels) const {
    const auto fetch = [&](Value depth) {
      left.fetch(depth, end);
      right.fetch(depth, end);
    };
    fetch(first);
    for_(first, end, levels, [&](Value depth) {
      left.publish();
      right.publish();
      barrier();
      fetch(depth + levels);
      // A software adapter would spend longer compiling the unrolled form than running it.
      if (abilities().software) {
        for_(0, levels, 1, [&](Value level) { add_level(left, right, level); });
      } else {
        for (int level = 0; level < levels; ++level) add_level(left, right, level);
      }
      barrier();
    });
  }

  /// `origin` is the tile's first output, and `height` and `width` what is left of the matrix.
  void store(const Memory& output, Value origin, Value pitch, Value height, Value width) const {
    auto sum = sums.begin();
    for (const Value& row : rows) {
      for (const Value& column : columns) {
        if_((row < height) & (column < width),
            [&] { output.store(origin + row * pitch + column, *sum); });
        ++sum;
      }
    }
  }
};

void run_tiles(Runtime& runtime, const Product& product, const Tiling& tiling, Slices slices,
               const Buffer& destination) {
  const bool left_contiguous = product.left.depth_stride == 1;
  const bool right_contiguous = product.right->depth_stride == 1;
  Launch launch(runtime, "matmul_tiles", tiling, left_contiguous, right_contiguous);
  const Memory output = launch.output(destination, product.dtype);
  const FactorReader left_reader(launch, product.left, product.dtype);
  const FactorReader right_reader(launch, *product.right, product.dtype);
  const Divisor tiles_across(launch, ceil_div(product.columns(), tiling.columns));
  const Divisor tiles_down(launch, ceil_div(product.rows(), tiling.rows));
  const Divisor batch(launch, product.batch);
  const Value rows = launch.u32(product.rows());
  const Value columns = launch.u32(product.columns());
  const Value depth = launch.u32(product.depth);
  const Value slice_depth =
      launch.u32(round_up(ceil_div(product.depth, slices.count), tiling.depth));
  launch.run(slices.count * tiling.tiles(product), tiling.threads(), [&] {
    const auto [band, tile_column] = split(group_index(), tiles_across);
    const auto [sheet, tile_row] = split(band, tiles_down);
    const auto [slice, matrix] = split(sheet, batch);
    const Value first_row = tile_row * tiling.rows;
    const Value first_column = tile_column * tiling.columns;
    const Panel left({left_reader, matrix, first_row, rows, left_contiguous}, product.dtype,
                     tiling.rows, tiling.depth);
    const Panel right({right_reader, matrix, first_column, columns, right_contiguous},
                      product.dtype, tiling.columns, tiling.depth);
    const RegisterTile tile(left, right, tiling, product.dtype);
    const Value first = slice * slice_depth;
    tile.add_terms(left, right, first, min(first + slice_depth, depth), tiling.depth);
    tile.store(output, (sheet * rows + first_row) * columns + first_column, columns,
               rows - first_row, columns - first_column);
  });
}

}  // namespace

bool suits_tiles(const Product& product) {
  constexpr int64_t fewest_outputs = 512;
  return std::min(product.rows(), product.columns()) > bundle &&
         product.rows() * product.columns() >= fewest_outputs;
}

void multiply_by_tiles(Runtime& runtime, const Product& product, const Buffer& output) {
  const Tiling tiling = tiling_for(product, runtime.abilities());
  const Slices slices = slices_for_tiles(product, tiling, runtime.abilities());
  sum_slices(runtime, product, slices, output, [&](const Buffer& partials) {
    run_tiles(runtime, product, tiling, slices, partials);
  });
}

}  // namespace strida::gpu::matrices
