#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "core/layout.hpp"
#include "cpu/kernels.hpp"
#include "cpu/parallel.hpp"

namespace strida::cpu {
namespace {

constexpr int64_t huge_page_bytes = 2 << 20;

int64_t physical_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

class HostAllocator final : public Allocator {
 public:
  HostAllocator() : Allocator(physical_memory() / 8, Limits{}.array_bytes) {}

 private:
  void* acquire(int64_t bytes) override {
    const bool huge = bytes >= 2 * huge_page_bytes;
    void* block = nullptr;
    if (posix_memalign(&block, huge ? huge_page_bytes : Buffer::alignment, bytes) != 0)
      return nullptr;
    if (huge) madvise(block, bytes, MADV_HUGEPAGE);
    return block;
  }
  void release(void* handle, int64_t /*bytes*/) override { std::free(handle); }
};

void copy_bytes(void* destination, const void* source, int64_t bytes) {
  parallel_for(ceil_div(bytes, huge_page_bytes), [&](int64_t part) {
    const int64_t first = part * huge_page_bytes;
    std::memcpy(static_cast<char*>(destination) + first, static_cast<const char*>(source) + first,
                std::min(huge_page_bytes, bytes - first));
  });
}

class CpuBackend final : public Backend {
 public:
  std::string name() const override { return text("CPU, {} threads", thread_count()); }
  const Limits& limits() const override { return limits_; }
  Allocator& allocator() override { return allocator_; }

  void upload(Buffer& destination, const void* source, int64_t bytes) override {
    copy_bytes(destination.handle(), source, bytes);
  }
  void download(const Buffer& source, int64_t offset, void* destination, int64_t bytes) override {
    copy_bytes(destination, source.data<char>() + offset, bytes);
  }
  void synchronize() override {}

  std::shared_ptr<const void> prepare(const Program& program) override {
    return cpu::prepare(program);
  }
  void run(const Region& region) override { cpu::run(region); }
  void scan(const ScanCall& call) override { cpu::scan(call); }
  void sort(const SortCall& call) override { cpu::sort(call); }
  void mode(const ModeCall& call) override { cpu::mode(call); }
  Distinct unique(const UniqueCall& call) override { return cpu::unique(call); }
  void scatter(const ScatterCall& call) override { cpu::scatter(call); }
  Census census(const Rows& mask) override { return cpu::census(mask); }
  void compact(const CompactCall& call) override { cpu::compact(call); }
  void search(const SearchCall& call) override { cpu::search(call); }
  void matmul(const MatmulCall& call) override { cpu::matmul(call); }

 private:
  Limits limits_;
  HostAllocator allocator_;
};

}  // namespace

Backend& backend() {
  static auto& instance = *new CpuBackend;  // never destroyed: arrays may outlive `main`
  return instance;
}

BufferRef allocate(int64_t bytes) { return backend().allocator().allocate(bytes); }

}  // namespace strida::cpu
