#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/source.hpp"

// Failures throw FileError, with a message that starts "load:" or "save:" and names the path.

namespace strida::io {

/// An open file descriptor, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  int number() const { return number_; }
  /// Closes the file, and says whether that went well.
  bool reset(int number = -1);

 private:
  int number_;
};

/// A regular file, which threads may read at once.
class InputFile final : public Source {
 public:
  explicit InputFile(std::string path);

  const std::string& name() const override { return path_; }
  int64_t size() const override { return size_; }
  void read(int64_t offset, void* destination, int64_t bytes) override;
  BufferRef read_buffer(int64_t offset, int64_t bytes) override;

 private:
  std::string path_;
  Descriptor descriptor_;
  int64_t size_ = 0;
};

/// Writes beside `path`, and takes its place only on `commit`.
class ReplacementFile {
 public:
  explicit ReplacementFile(std::string path);
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;
  ~ReplacementFile();

  /// For a library that writes by path instead.
  const std::string& temporary_path() const { return temporary_; }
  void write(std::string_view bytes);
  void commit();

 private:
  std::string path_;
  std::string target_;  ///< `path_` with links followed.
  std::string temporary_;
  Descriptor descriptor_;
};

}  // namespace strida::io
