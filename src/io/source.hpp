#pragma once

#include <cstdint>
#include <string>

#include "core/buffer.hpp"

namespace strida::io {

/// Bytes to load from: a file, or an entry of an archive. They are read from front to back.
class Source {
 public:
  virtual ~Source() = default;

  /// What errors call it.
  virtual const std::string& name() const = 0;
  virtual int64_t size() const = 0;
  virtual void read(int64_t offset, void* destination, int64_t bytes) = 0;
  /// The same for many bytes, into a new buffer on the CPU.
  virtual BufferRef read_buffer(int64_t offset, int64_t bytes) = 0;

  std::string read_text(int64_t offset, int64_t bytes) {
    std::string contents(bytes, '\0');
    read(offset, contents.data(), bytes);
    return contents;
  }
};

}  // namespace strida::io
