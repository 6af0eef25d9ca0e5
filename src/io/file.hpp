#pragma once

#include <cstdint>
#include <string>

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
class InputFile {
 public:
  explicit InputFile(std::string path);

  const std::string& path() const { return path_; }
  int64_t size() const { return size_; }
  void read(int64_t offset, void* destination, int64_t bytes) const;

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

  void write(const void* source, int64_t bytes);
  void commit();

 private:
  std::string path_;
  std::string target_;  ///< `path_` with links followed.
  std::string temporary_;
  Descriptor descriptor_;
};

}  // namespace strida::io
