#include "gpu/cuda/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/error.hpp"
#include "core/settings.hpp"

// An entry is the whole key, the value, and a checksum of the value. So neither a collision of
// file names nor a damaged file can give the wrong code.

namespace strida::gpu::cuda {
namespace {

namespace fs = std::filesystem;

constexpr size_t digest_length = 16;
constexpr std::string_view extension = ".kernel";

std::string digest(std::string_view bytes) {
  return text("{:0{}x}", std::hash<std::string_view>{}(bytes), digest_length);
}

/// Whoever can write to the folder can run code in this process.
bool make_private(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

DiskCache::DiskCache(fs::path folder, int64_t byte_limit)
    : folder_(std::move(folder)), byte_limit_(byte_limit), usable_(make_private(folder_)) {}

fs::path DiskCache::default_folder() {
  if (const fs::path named = environment("STRIDA_CACHE_DIR"); !named.empty())
    return named / "kernels";
  if (const fs::path cache = environment("XDG_CACHE_HOME"); !cache.empty())
    return cache / "strida/kernels";
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".cache/strida/kernels";
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (!usable_) return std::nullopt;
  const fs::path file = file_for(key);
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string entry = std::move(contents).str();
  if (entry.size() < key.size() + digest_length || !entry.starts_with(key)) return std::nullopt;
  std::string value = entry.substr(key.size(), entry.size() - key.size() - digest_length);
  if (!entry.ends_with(digest(value))) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return value;
}

void DiskCache::store(const std::string& key, const std::string& value) {
  constexpr int trims_for_each_filling = 16;
  static std::atomic<int> drafts = 0;
  if (!usable_) return;
  // Written aside and renamed, so that no reader sees a part of it.
  const fs::path draft = folder_ / text("draft-{}-{}{}", getpid(), drafts++, extension);
  std::ofstream stream(draft, std::ios::binary);
  stream << key << value << digest(value);
  stream.close();
  std::error_code failure;
  if (stream) fs::rename(draft, file_for(key), failure);
  if (!stream || failure) fs::remove(draft, failure);
  if ((bytes_until_trim_ -= std::ssize(key) + std::ssize(value)) > 0) return;
  bytes_until_trim_ = byte_limit_ / trims_for_each_filling;
  trim();
}

fs::path DiskCache::file_for(const std::string& key) const {
  return folder_ / text("{}{}", digest(key), extension);
}

void DiskCache::trim() const {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code failure;
  for (fs::directory_iterator file(folder_, failure); file != fs::directory_iterator();
       file.increment(failure)) {
    if (file->path().extension() == extension)
      entries.emplace_back(file->last_write_time(failure), file->path());
  }
  std::ranges::sort(entries, std::greater());
  int64_t kept_bytes = 0;
  for (const auto& [time, file] : entries) {
    const uintmax_t bytes = fs::file_size(file, failure);
    if (!failure) kept_bytes += static_cast<int64_t>(bytes);
    if (kept_bytes > byte_limit_) fs::remove(file, failure);
  }
}

}  // namespace strida::gpu::cuda
