#include "strida/dims.hpp"

#include <algorithm>

namespace strida {

void Dims::reserve(int capacity) {
  auto* grown = new int64_t[capacity];
  std::copy(begin(), end(), grown);
  delete[] spilled_;
  spilled_ = grown;
  capacity_ = capacity;
}

void Dims::insert(int axis, int64_t value) {
  push_back(value);
  std::rotate(begin() + axis, end() - 1, end());
}

void Dims::erase(int axis) {
  std::copy(begin() + axis + 1, end(), begin() + axis);
  --size_;
}

std::string to_string(const Dims& dims) {
  std::string entries;
  for (const int64_t value : dims) entries += (entries.empty() ? "" : ", ") + std::to_string(value);
  return "(" + entries + (dims.size() == 1 ? ",)" : ")");
}

}  // namespace strida
