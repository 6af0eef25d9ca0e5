#include "io/zip.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "cpu/kernels.hpp"

namespace strida::io {
namespace {

/// zlib's default, and NumPy's. libzip's own is the slowest.
constexpr uint32_t deflate_level = 6;
constexpr int64_t piece_bytes = 1 << 20;
/// Memory for a deflated entry stays within this multiple of the bytes that it has shown to hold.
constexpr int64_t trusted_growth = 4;

std::string describe_error(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string words = zip_error_strerror(&error);
  zip_error_fini(&error);
  return words;
}

}  // namespace

ZipReader::ZipReader(std::string path) : path_(std::move(path)) {
  auto room = static_cast<uint64_t>(InputFile(path_).size());
  int code = 0;
  archive_.reset(zip_open(path_.c_str(), ZIP_RDONLY, &code));
  if (!archive_) {
    fail<ValueError>("load: '{}': expected a .npz archive, got a truncated or damaged file ({})",
                     path_, describe_error(code));
  }
  for (int64_t index = 0; index < entry_count(); ++index) {
    const zip_stat_t entry = describe(index);
    if (entry.comp_method != ZIP_CM_STORE && entry.comp_method != ZIP_CM_DEFLATE) {
      fail<ValueError>("load: '{}': expected '{}' to be stored or deflated, got method {}", path_,
                       entry.name, entry.comp_method);
    }
    const uint64_t claimed =
        entry.comp_method == ZIP_CM_STORE ? std::max(entry.size, entry.comp_size) : entry.comp_size;
    if (claimed > room || entry.size > INT64_MAX) {
      fail<ValueError>("load: '{}': entry '{}' claims {} bytes, more than the file holds for it",
                       path_, entry.name, std::max(claimed, entry.size));
    }
    room -= claimed;
  }
}

int64_t ZipReader::entry_count() const { return zip_get_num_entries(archive_.get(), 0); }

zip_stat_t ZipReader::describe(int64_t index) const {
  zip_stat_t entry;
  if (zip_stat_index(archive_.get(), index, 0, &entry) != 0) {
    fail<ValueError>("load: '{}': entry {} is damaged ({})", path_, index,
                     zip_strerror(archive_.get()));
  }
  return entry;
}

ZipEntry::ZipEntry(const ZipReader& archive, int64_t index)
    : description_(archive.describe(index)),
      name_(text("{}:{}", archive.path_, description_.name)),
      stream_(zip_fopen_index(archive.archive_.get(), index, 0), zip_fclose) {
  if (!stream_) {
    fail<ValueError>("load: '{}': the entry cannot be opened ({})", name_,
                     zip_strerror(archive.archive_.get()));
  }
}

int64_t ZipEntry::read_some(void* destination, int64_t bytes) {
  check_interrupt();
  const int64_t count = zip_fread(stream_.get(), destination, std::min(bytes, piece_bytes));
  if (count >= 0) return count;
  if (zip_error_code_zip(zip_file_get_error(stream_.get())) == ZIP_ER_CRC) {
    fail<ValueError>("load: '{}': the entry does not match its CRC checksum", name_);
  }
  fail<ValueError>("load: '{}': the entry is truncated or damaged ({})", name_,
                   zip_file_strerror(stream_.get()));
}

void ZipEntry::read(int64_t offset, void* destination, int64_t bytes) {
  for (int64_t done = 0; done < bytes;) {
    const int64_t count = read_some(static_cast<char*>(destination) + done, bytes - done);
    if (count == 0) {
      fail<ValueError>("load: '{}': the entry is truncated at byte {}", name_, offset + done);
    }
    done += count;
  }
}

BufferRef ZipEntry::read_buffer(int64_t offset, int64_t bytes) {
  BufferRef buffer;
  int64_t shown = std::max(static_cast<int64_t>(description_.comp_size), piece_bytes);
  for (int64_t done = 0; done < bytes; shown = done = buffer->bytes()) {
    BufferRef larger = cpu::allocate(std::min(bytes, trusted_growth * shown));
    if (buffer) std::memcpy(larger->handle(), buffer->handle(), done);
    buffer = std::move(larger);
    read(offset + done, buffer->data<char>() + done, buffer->bytes() - done);
  }
  return buffer;
}

void ZipEntry::finish() {
  std::array<char, BUFSIZ> ignored;
  while (read_some(ignored.data(), ignored.size()) > 0) continue;
}

ZipWriter::ZipWriter(const std::string& path, bool deflates)
    : path_(path), deflates_(deflates), file_(path) {
  int code = 0;
  archive_.reset(zip_open(file_.temporary_path().c_str(), ZIP_CREATE | ZIP_TRUNCATE, &code));
  if (!archive_) throw FileError(text("save: '{}': {}", path_, describe_error(code)), EIO);
  zip_set_archive_flag(archive_.get(), ZIP_AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE, 1);
  zip_register_cancel_callback_with_state(
      archive_.get(), [](zip_t*, void*) -> int { return interrupt_requested(); }, nullptr, nullptr);
}

void ZipWriter::add(const std::string& label, std::span<const std::string_view> pieces) {
  if (label.size() > UINT16_MAX || label.find('\0') != std::string::npos) {
    fail<ValueError>("savez: expected a name of at most {} bytes, none of them zero", UINT16_MAX);
  }
  std::vector<zip_buffer_fragment_t> fragments;
  for (const std::string_view piece : pieces) {
    if (piece.empty()) continue;
    fragments.push_back(
        {reinterpret_cast<uint8_t*>(const_cast<char*>(piece.data())), piece.size()});
  }
  zip_t* archive = archive_.get();
  zip_source_t* source = zip_source_buffer_fragment(archive, fragments.data(), fragments.size(), 0);
  if (source == nullptr) fail_to_write();
  const int64_t index = zip_file_add(archive, label.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(source);
  if (index < 0 ||
      zip_set_file_compression(archive, index, deflates_ ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                               deflates_ ? deflate_level : 0) != 0) {
    fail_to_write();
  }
}

void ZipWriter::commit() {
  if (zip_close(archive_.get()) != 0) fail_to_write();
  std::ignore = archive_.release();  // closing has freed it
  file_.commit();
}

void ZipWriter::fail_to_write() const {
  const zip_error_t* error = zip_get_error(archive_.get());
  if (zip_error_code_zip(error) == ZIP_ER_CANCELLED) throw Interrupted("the save was interrupted");
  const bool has_errno = zip_error_system_type(error) == ZIP_ET_SYS;
  throw FileError(text("save: '{}': {}", path_, zip_strerror(archive_.get())),
                  has_errno ? zip_error_code_system(error) : EIO);
}

}  // namespace strida::io
