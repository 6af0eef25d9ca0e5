#include "cpu/region/copy.hpp"

#include <algorithm>
#include <cstdlib>

#include "cpu/region/plane_loops.hpp"

namespace strida::cpu {
namespace {

/// The axes of a copy, from which the two that one call of a loop covers are taken.
class Moves {
 public:
  /// From memory to a register, with neighbours merged where both sides step evenly.
  Moves(const Box& box, const Dims& strides) {
    int64_t dense = 1;
    for (int place = box.rank - 1; place >= 0; --place) {
      const Move move{box.extents[place], strides[box.axes[place]], dense};
      dense *= move.extent;
      if (move.extent == 1) continue;
      if (count_ > 0 && move.from == moves_[count_ - 1].from * moves_[count_ - 1].extent) {
        moves_[count_ - 1].extent *= move.extent;
      } else {
        moves_[count_++] = move;
      }
    }
    std::reverse(moves_.begin(), moves_.begin() + count_);
  }

  void swap_sides() {
    for (int axis = 0; axis < count_; ++axis) std::swap(moves_[axis].from, moves_[axis].to);
  }

  /// Removes the axis with the lowest rating, the last on a tie.
  template <class Rating>
  Move take_lowest(const Rating& rating) {
    if (count_ == 0) return {1, 1, 1};
    int lowest = --count_;
    for (int axis = count_ - 1; axis >= 0; --axis) {
      if (rating(moves_[axis]) < rating(moves_[lowest])) lowest = axis;
    }
    const Move taken = moves_[lowest];
    for (int axis = lowest; axis < count_; ++axis) moves_[axis] = moves_[axis + 1];
    return taken;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_offset(moves_.data(), count_, visit);
  }

 private:
  std::array<Move, Box::axis_limit> moves_;
  int count_ = 0;
};

void copy(std::byte* to, const std::byte* from, Moves& moves, int width, bool streams) {
  const Move inner = moves.take_lowest([](const Move& move) { return std::abs(move.to); });
  // A transposition needs the axis along which the source is contiguous, or nearly so; the rest
  // like a long one.
  const bool reads_runs = std::abs(inner.from) == 1;
  const Move outer = moves.take_lowest([&](const Move& move) {
    const int64_t step = std::abs(move.from);
    return !reads_runs && (step == 1 || step == 2) ? INT64_MIN + step : -move.extent;
  });
  moves.for_each([&](int64_t source, int64_t destination) {
    (streams ? stream_plane : copy_plane)(to + destination * width, from + source * width, outer,
                                          inner, width);
  });
}

}  // namespace

void load_box(std::byte* tile, const std::byte* memory, const Dims& strides, const Box& box,
              int width) {
  Moves moves(box, strides);
  copy(tile, memory, moves, width, false);
}

void store_box(std::byte* memory, const Dims& strides, const std::byte* tile, const Box& box,
               int width, bool streams) {
  Moves moves(box, strides);
  moves.swap_sides();
  copy(memory, tile, moves, width, streams);
}

void write_positions(int64_t* tile, int64_t first, const Dims& strides, const Box& box) {
  Moves moves(box, strides);
  const Move inner = moves.take_lowest([](const Move& move) { return move.to; });
  moves.for_each([&](int64_t position, int64_t place) {
    write_sequence(tile + place, first + position, inner.from, inner.extent);
  });
}

}  // namespace strida::cpu
