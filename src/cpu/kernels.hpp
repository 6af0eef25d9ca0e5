#pragma once

#include <atomic>
#include <cstring>

#include "graph/backend.hpp"

// The CPU's side of each `Backend` call.

namespace strida::cpu {

Backend& backend();

/// Host memory from the caching allocator.
BufferRef allocate(int64_t bytes);

std::shared_ptr<const void> prepare(const Program& program);
void run(const Region& region);
void scan(const ScanCall& call);
void sort(const SortCall& call);
void mode(const ModeCall& call);
Distinct unique(const UniqueCall& call);
void scatter(const ScatterCall& call);
Census census(const Rows& mask);
void compact(const CompactCall& call);
void search(const SearchCall& call);
void matmul(const MatmulCall& call);

inline void report_bad_index(const FaultSlot& fault, int64_t index) {
  uint32_t* words = fault.buffer->data<uint32_t>() + fault.first_word;
  if (std::atomic_ref(words[0]).exchange(1) == 0) std::memcpy(words + 2, &index, sizeof index);
}

}  // namespace strida::cpu
