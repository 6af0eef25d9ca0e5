#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "cpu/chunks.hpp"
#include "cpu/kernels.hpp"

namespace strida::io {
namespace {

constexpr int64_t read_task_bytes = 2 << 20;
/// The most that is written between checks for an interruption.
constexpr size_t write_bytes = 16 << 20;

[[noreturn]] void fail_with(int code, std::string_view function, const std::string& path) {
  throw FileError(text("{}: '{}': {}", function, path, std::generic_category().message(code)),
                  code);
}

void require_regular(const struct stat& status, std::string_view function,
                     const std::string& path) {
  if (S_ISDIR(status.st_mode)) fail_with(EISDIR, function, path);
  if (S_ISREG(status.st_mode)) return;
  throw FileError(text("{}: '{}': expected a regular file, got a pipe or a device", function, path),
                  EINVAL);
}

std::string follow_links(const std::string& path) {
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::canonical(path, error);
  return error ? path : resolved.string();
}

/// In the same directory, since a rename cannot leave its file system.
std::string unused_name_beside(const std::string& path) {
  static std::atomic<uint64_t> count = 0;
  return std::filesystem::path(path).replace_filename(text(".strida-{}-{}.tmp", getpid(), count++));
}

}  // namespace

bool Descriptor::reset(int number) {
  const int old = std::exchange(number_, number);
  return old < 0 || close(old) == 0;
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (descriptor_.number() < 0 || fstat(descriptor_.number(), &status) != 0)
    fail_with(errno, "load", path_);
  require_regular(status, "load", path_);
  size_ = status.st_size;
}

void InputFile::read(int64_t offset, void* destination, int64_t bytes) {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = pread(descriptor_.number(), static_cast<char*>(destination) + done,
                                bytes - done, offset + done);
    if (count == 0)
      fail<ValueError>("load: '{}': the file ends early, at byte {}", path_, offset + done);
    if (count < 0 && errno != EINTR) fail_with(errno, "load", path_);
    if (count > 0) done += count;
  }
}

BufferRef InputFile::read_buffer(int64_t offset, int64_t bytes) {
  BufferRef buffer = cpu::allocate(bytes);
  cpu::Chunks::of_size(bytes, read_task_bytes).in_parallel([&](cpu::Interval piece) {
    read(offset + piece.first, buffer->data<char>() + piece.first, piece.size);
  });
  return buffer;
}

ReplacementFile::ReplacementFile(std::string path)
    : path_(std::move(path)), target_(follow_links(path_)) {
  struct stat old{};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (exists) require_regular(old, "save", path_);
  if (exists && access(target_.c_str(), W_OK) != 0) fail_with(errno, "save", path_);

  const mode_t permissions = exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE;
  while (descriptor_.number() < 0) {
    temporary_ = unused_name_beside(target_);
    descriptor_.reset(
        open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
    if (descriptor_.number() < 0 && errno != EEXIST) fail_with(errno, "save", path_);
  }
  if (exists) fchmod(descriptor_.number(), permissions);  // restores what the umask took
}

ReplacementFile::~ReplacementFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void ReplacementFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    check_interrupt();
    const ssize_t count =
        ::write(descriptor_.number(), bytes.data(), std::min(bytes.size(), write_bytes));
    if (count < 0 && errno != EINTR) fail_with(errno, "save", path_);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void ReplacementFile::commit() {
  if (!descriptor_.reset() || rename(temporary_.c_str(), target_.c_str()) != 0)
    fail_with(errno, "save", path_);
  temporary_.clear();
}

}  // namespace strida::io
