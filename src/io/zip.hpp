#pragma once

#include <zip.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/file.hpp"

// Zip archives, through libzip. An entry's name is only ever a label, never a path.

namespace strida::io {

class ZipReader {
 public:
  /// Checks that the entries are stored or deflated, and that the file can hold them all.
  explicit ZipReader(std::string path);

  int64_t entry_count() const;

 private:
  friend class ZipEntry;
  zip_stat_t describe(int64_t index) const;

  std::string path_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
};

class ZipEntry final : public Source {
 public:
  ZipEntry(const ZipReader& archive, int64_t index);

  std::string_view label() const { return description_.name; }
  const std::string& name() const override { return name_; }
  int64_t size() const override { return static_cast<int64_t>(description_.size); }
  void read(int64_t offset, void* destination, int64_t bytes) override;
  BufferRef read_buffer(int64_t offset, int64_t bytes) override;

  /// Reads on to the end, where the checksum is compared.
  void finish();

 private:
  int64_t read_some(void* destination, int64_t bytes);

  zip_stat_t description_;
  std::string name_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream_;
};

/// Writes beside `path`, and takes its place only on `commit`.
class ZipWriter {
 public:
  ZipWriter(const std::string& path, bool deflates);

  /// The entry is the pieces, one after the other. They are not read before `commit`.
  void add(const std::string& label, std::span<const std::string_view> pieces);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  bool deflates_;
  ReplacementFile file_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
};

}  // namespace strida::io
