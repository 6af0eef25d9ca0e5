#include "gpu/kernels/order/network_sort.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "gpu/kernels/order/keys.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

/// Keys in a thread's registers. Positions, if there are any, break ties.
struct Items {
  Values keys, positions;

  int size() const { return static_cast<int>(keys.size()); }

  void order(int low, int high) {
    const Value a = keys[low];
    const Value b = keys[high];
    keys[low] = min(a, b);
    keys[high] = max(a, b);
    if (positions.empty()) return;
    const Value p = positions[low];
    const Value q = positions[high];
    const Value swaps = (a > b) | ((a == b) & (p > q));
    positions[low] = select(swaps, q, p);
    positions[high] = select(swaps, p, q);
  }

  /// Orders each pair whose indices differ in the bits of `mask`.
  void order_pairs(int mask) {
    for (int item = 0; item < size(); ++item) {
      if (item < (item ^ mask)) order(item, item ^ mask);
    }
  }

  /// Sorts each bitonic block of `length`.
  void merge(int length) {
    for (int distance = length / 2; distance > 0; distance /= 2) order_pairs(distance);
  }

  /// Sorts each block of `length`.
  void sort(int length) {
    for (int block = 2; block <= length; block *= 2) {
      order_pairs(block - 1);
      merge(block / 2);
    }
  }
};

/// The log of the number of items that a thread holds: as many as group memory has room for.
int item_bits_for(const Abilities& device, DType dtype) {
  const int item_bytes = itemsize(key_dtype(dtype)) + itemsize(uint32);
  const unsigned fitting = device.group_memory_bytes / (item_bytes * group_threads);
  return std::min<int>(std::bit_width(fitting) - 1, device.software ? 2 : 4);
}

/// Rows, each padded to a power of two, in group memory. In a round each thread takes the items
/// whose places differ only in one window of bits, and does that window's steps in registers.
class Tile {
 public:
  Tile(DType dtype, bool has_positions)
      : item_bits_(item_bits_for(abilities(), dtype)),
        keys_(group_array(key_dtype(dtype), size())) {
    if (has_positions) positions_ = group_array(uint32, size());
  }

  int items() const { return 1 << item_bits_; }
  int size() const { return items() * group_threads; }

  Value key(Value place) const { return keys_.load(address(place)); }
  Value position(Value place) const { return positions_->load(address(place)); }
  void put(Value place, Value key, Value position) const {
    keys_.store(address(place), key);
    if (positions_) positions_->store(address(place), position);
  }

  /// Sorts blocks of `first_block` in registers, then merges them into rows of `2^row_bits`.
  void sort(int first_block, Value row_bits) const {
    const Value zero = constant(Type::u32, 0);
    round(zero, zero, [&](Items& held) { held.sort(first_block); });
    for_(zero + (item_bits_ + 1), row_bits + 1, 1, [&](Value block_bits) {
      const Variable bits_left(block_bits);
      while_([&] { return bits_left != 0; },
             [&] {
               const Value window = max(bits_left, item_bits_) - item_bits_;
               // Reading a block's upper half backwards makes the block bitonic.
               const Value mirror = select(bits_left == block_bits, mask_of(block_bits - 1), 0);
               round(window, mirror, [&](Items& held) { held.merge(items()); });
               bits_left = window;
             });
    });
  }

 private:
  static Value mask_of(Value bits) { return (constant(Type::u32, 1) << bits) - 1; }

  /// Spreads any window's accesses over the banks. It distributes over `^`.
  Value address(Value place) const {
    constexpr int banks = 32;
    return place ^ ((place >> item_bits_) & (banks - 1));
  }

  /// The upper half of the items is read at places flipped by `mirror`. It is written back to the
  /// same set of places, so threads do not disturb each other.
  void round(Value window, Value mirror, const std::function<void(Items&)>& steps) const {
    const Value below = thread_index() & mask_of(window);
    Values addresses{address(((thread_index() - below) << item_bits_) | below)};
    for (int bit = 0; bit < item_bits_; ++bit) {
      const Value step = address(constant(Type::u32, 1 << bit) << window);
      for (int item = 0; item < 1 << bit; ++item) addresses.push_back(addresses[item] ^ step);
    }
    const auto flipped = [&](int item, Value flip) {
      return item < items() / 2 ? addresses[item] : addresses[item] ^ flip;
    };

    Items held;
    const Value read_flip = address(mirror);
    for (int item = 0; item < items(); ++item) {
      held.keys.push_back(keys_.load(flipped(item, read_flip)));
      if (positions_) held.positions.push_back(positions_->load(flipped(item, read_flip)));
    }
    steps(held);
    const Value write_flip = address(mirror & mask_of(window));
    for (int item = 0; item < items(); ++item) {
      keys_.store(flipped(item, write_flip), held.keys[item]);
      if (positions_) positions_->store(flipped(item, write_flip), held.positions[item]);
    }
    barrier();
  }

  int item_bits_;
  Memory keys_;
  std::optional<Memory> positions_;
};

enum class Result : uint8_t {
  positions,
  decoded_keys,  ///< Fast, but loses the sign of a zero and the bits of a NaN, and marks such
                 ///< tiles.
  marked_tiles,  ///< Sorts those tiles again, and fetches their elements by position.
};

struct Tiling {
  int row_bits, first_block;
  int64_t tiles;
};

Tiling tiling_of(const Abilities& device, const Rows& input) {
  const int item_bits = item_bits_for(device, input.dtype);
  const int row_bits = std::bit_width(static_cast<uint64_t>(input.length - 1));
  return {row_bits, 1 << std::min(row_bits, item_bits),
          ceil_div(input.count, (group_threads << item_bits) >> row_bits)};
}

void sort_tiles(Runtime& runtime, const SortCall& call, Result result, Buffer& tile_marks) {
  const DType dtype = call.input.dtype;
  const Tiling tiling = tiling_of(runtime.abilities(), call.input);
  Launch launch(runtime, "network_sort", result, tiling.first_block);
  const Memory input = launch.input(*call.input.buffer, bits_dtype(dtype));
  const Memory output = result == Result::positions
                            ? launch.output(*call.indices, uint64)
                            : launch.output(*call.values, bits_dtype(dtype));
  const Memory marks = launch.output(tile_marks, uint32);
  const Keys keys(launch, dtype, call.descending);
  const Value rows = launch.u32(call.input.count);
  const Value length = launch.u32(call.input.length);
  const Value row_bits = launch.u32(tiling.row_bits);

  const auto sort_tile = [&] {
    const Tile tile(dtype, result != Result::decoded_keys);
    const auto for_places = [&](const auto& body) {
      repeat(tile.items(), [&](Value item) {
        const Value place = thread_index() + item * group_threads;
        const Value row_in_tile = place >> row_bits;
        const Value row =
            group_index() * (constant(Type::u32, tile.size()) >> row_bits) + row_in_tile;
        const Value column = place - (row_in_tile << row_bits);
        body(place, row * length, column, (row < rows) & (column < length));
      });
    };
    const Variable loses_bits(Type::boolean, false);
    for_places([&](Value place, Value row_start, Value column, Value inside) {
      const Value bits = input.load(select(inside, row_start + column, 0));
      const Value key = keys.of(bits);
      tile.put(place, select(inside, key, keys.highest()), column);
      loses_bits = loses_bits | (inside & (keys.bits_of(key) != bits));
    });
    if (result == Result::decoded_keys) if_(loses_bits, [&] { marks.store(group_index(), 1); });
    barrier();
    tile.sort(tiling.first_block, row_bits);
    for_places([&](Value place, Value row_start, Value column, Value inside) {
      if_(inside, [&] {
        output.store(row_start + column, result == Result::positions
                                             ? convert(tile.position(place), Type::u64)
                                         : result == Result::decoded_keys
                                             ? keys.bits_of(tile.key(place))
                                             : input.load(row_start + tile.position(place)));
      });
    });
  };
  launch.run(tiling.tiles, group_threads, [&] {
    if (result != Result::marked_tiles) return sort_tile();
    if_(marks.load(group_index()) != 0, sort_tile);
  });
}

}  // namespace

void sort_registers(Values& keys) {
  Items items{keys, {}};
  items.sort(items.size());
  keys = items.keys;
}

int64_t network_sort_limit(const Abilities& device, DType dtype) {
  return group_threads << item_bits_for(device, dtype);
}

void network_sort(Runtime& runtime, const SortCall& call) {
  const int64_t tiles = tiling_of(runtime.abilities(), call.input).tiles;
  const BufferRef marks = runtime.allocate(tiles * itemsize(uint32));
  const bool may_lose_bits = call.values != nullptr && is_floating(call.input.dtype);
  if (may_lose_bits) runtime.fill_with_zeros(*marks);
  sort_tiles(runtime, call, call.values ? Result::decoded_keys : Result::positions, *marks);
  if (may_lose_bits) sort_tiles(runtime, call, Result::marked_tiles, *marks);
}

}  // namespace strida::gpu
