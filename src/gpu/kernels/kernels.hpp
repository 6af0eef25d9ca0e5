#pragma once

#include "gpu/runtime.hpp"

// The portable side of each `Backend` call.

namespace strida::gpu {

void run(Runtime& runtime, const Region& region);
void scan(Runtime& runtime, const ScanCall& call);
void sort(Runtime& runtime, const SortCall& call);
void mode(Runtime& runtime, const ModeCall& call);
Distinct unique(Runtime& runtime, const UniqueCall& call);
void scatter(Runtime& runtime, const ScatterCall& call);
Census census(Runtime& runtime, const Rows& mask);
void compact(Runtime& runtime, const CompactCall& call);
void search(Runtime& runtime, const SearchCall& call);
void matmul(Runtime& runtime, const MatmulCall& call);

}  // namespace strida::gpu
