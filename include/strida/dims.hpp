#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace strida {

inline constexpr int max_rank = 32;

/// One integer for each axis: a shape, strides or a list of axes. Short lists allocate nothing.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(values.begin(), values.end()) {}
  Dims(const int64_t* first, const int64_t* last) {
    for (; first != last; ++first) push_back(*first);
  }
  Dims(const Dims& other) { *this = other; }
  Dims(Dims&& other) noexcept { *this = static_cast<Dims&&>(other); }
  ~Dims() { delete[] spilled_; }

  Dims& operator=(const Dims& other) {
    if (this == &other) return *this;
    if (other.size_ > capacity_) reserve(other.size_);
    size_ = other.size_;
    for (int axis = 0; axis < size_; ++axis) (*this)[axis] = other[axis];
    return *this;
  }
  Dims& operator=(Dims&& other) noexcept {
    if (this == &other) return *this;
    delete[] spilled_;
    for (int axis = 0; axis < inline_capacity; ++axis) inline_[axis] = other.inline_[axis];
    spilled_ = other.spilled_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    other.spilled_ = nullptr;
    other.size_ = 0;
    other.capacity_ = inline_capacity;
    return *this;
  }

  static Dims filled(int count, int64_t value) {
    Dims dims;
    for (int axis = 0; axis < count; ++axis) dims.push_back(value);
    return dims;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* begin() { return spilled_ != nullptr ? spilled_ : inline_; }
  const int64_t* begin() const { return spilled_ != nullptr ? spilled_ : inline_; }
  int64_t* end() { return begin() + size_; }
  const int64_t* end() const { return begin() + size_; }
  int64_t& operator[](int64_t axis) { return begin()[axis]; }
  int64_t operator[](int64_t axis) const { return begin()[axis]; }
  int64_t& back() { return begin()[size_ - 1]; }
  int64_t back() const { return begin()[size_ - 1]; }

  void push_back(int64_t value) {
    if (size_ == capacity_) reserve(2 * capacity_);
    begin()[size_++] = value;
  }
  void insert(int axis, int64_t value);
  void erase(int axis);
  /// The entries of the axes in [first, last).
  Dims slice(int first, int last) const { return {begin() + first, begin() + last}; }
  int64_t product() const {
    int64_t total = 1;
    for (const int64_t value : *this) total *= value;
    return total;
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    if (a.size_ != b.size_) return false;
    for (int axis = 0; axis < a.size_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  static constexpr int inline_capacity = 4;
  void reserve(int capacity);

  int64_t inline_[inline_capacity] = {};
  int64_t* spilled_ = nullptr;
  int size_ = 0;
  int capacity_ = inline_capacity;
};

using Shape = Dims;

/// Python's spelling: "(2, 3)", "(5,)", "()".
std::string to_string(const Dims& dims);

/// Element (i, j, ...) lies at `offset + i * strides[0] + j * strides[1] + ...`, in elements.
struct Layout {
  Shape shape;
  Dims strides;
  int64_t offset = 0;

  int rank() const { return shape.size(); }
  int64_t size() const { return shape.product(); }
  friend bool operator==(const Layout&, const Layout&) = default;
};

}  // namespace strida
