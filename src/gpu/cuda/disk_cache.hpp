#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace strida::gpu::cuda {

/// Compiled kernels, kept between runs and shared by processes. It never throws: an entry that is
/// damaged or cannot be written is a miss.
class DiskCache {
 public:
  /// Nothing is read or written unless `folder` is this user's alone. Past `byte_limit`, the least
  /// recently used entries go.
  DiskCache(std::filesystem::path folder, int64_t byte_limit);

  /// `kernels` under `STRIDA_CACHE_DIR`, or else under the user's cache folder for strida.
  static std::filesystem::path default_folder();

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& value);

 private:
  std::filesystem::path file_for(const std::string& key) const;
  void trim() const;

  std::filesystem::path folder_;
  int64_t byte_limit_;
  bool usable_;
  std::atomic<int64_t> bytes_until_trim_ = 0;
};

}  // namespace strida::gpu::cuda
