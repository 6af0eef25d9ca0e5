#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "core/layout.hpp"
#include "cpu/prefetch.hpp"

namespace strida::cpu {

/// Fetches the next tile's inputs a little at a time, between the steps of this one. Otherwise
/// memory would idle while a tile is computed on, and the next tile would wait for it.
class Lookahead {
 public:
  void clear() { count_ = 0; }

  /// Notes a run of memory that this tile reads, and that the next will probably carry on from.
  void follow(const std::byte* first, int64_t bytes, int steps) {
    if (count_ == std::ssize(streams_)) return;
    streams_[count_++] = {first, bytes, 2 * bytes, round_up(bytes / steps, cache_line_bytes)};
  }

  void advance() {
    for (int index = 0; index < count_; ++index) {
      Stream& stream = streams_[index];
      const int64_t bytes = std::min(stream.share, stream.end - stream.next);
      prefetch_bytes_nearby(stream.first, bytes, stream.next);
      stream.next += bytes;
    }
  }

 private:
  struct Stream {
    const std::byte* first;
    int64_t next, end, share;
  };

  std::array<Stream, 8> streams_;
  int count_ = 0;
};

}  // namespace strida::cpu
