#include "gpu/cuda/disk_cache.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace strida::gpu::cuda {
namespace {

namespace fs = std::filesystem;

class KernelCache : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  const fs::path folder = fs::temp_directory_path() / ("strida-cache-" + std::to_string(getpid()));
  const std::string image = std::string("code\0more", 9) + std::string(1000, 'x');
};

TEST_F(KernelCache, OutlivesTheProcessThatFilledIt) {
  DiskCache(folder, 1 << 20).store("source", image);
  const DiskCache later(folder, 1 << 20);
  EXPECT_EQ(later.find("source"), image);
  EXPECT_EQ(later.find("other source"), std::nullopt);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_F(KernelCache, MissesADamagedEntryAndReplacesIt) {
  DiskCache cache(folder, 1 << 20);
  cache.store("source", image);
  const fs::path file = fs::directory_iterator(folder)->path();
  std::fstream(file).seekp(100).put('y');
  EXPECT_EQ(cache.find("source"), std::nullopt);
  fs::resize_file(file, 3);
  EXPECT_EQ(cache.find("source"), std::nullopt);
  cache.store("source", image);
  EXPECT_EQ(cache.find("source"), image);
}

TEST_F(KernelCache, StaysWithinItsLimit) {
  DiskCache cache(folder, 5000);
  for (int entry = 0; entry < 20; ++entry) cache.store(std::to_string(entry), image);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 4);
}

TEST_F(KernelCache, IgnoresAFolderThatOthersMayWrite) {
  DiskCache(folder, 1 << 20).store("source", image);
  fs::permissions(folder, fs::perms::all);
  EXPECT_EQ(DiskCache(folder, 1 << 20).find("source"), std::nullopt);
}

TEST_F(KernelCache, WorksWithoutAFolder) {
  std::ofstream(folder) << "a file is in the way";
  DiskCache cache(folder / "kernels", 1 << 20);
  cache.store("source", image);
  EXPECT_EQ(cache.find("source"), std::nullopt);
}

}  // namespace
}  // namespace strida::gpu::cuda
