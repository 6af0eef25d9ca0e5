#pragma once

#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "strida/device.hpp"
#include "strida/dims.hpp"
#include "strida/dtype.hpp"
#include "strida/error.hpp"

namespace strida {

/// Python's `start:stop:step`. `Slice{}` is the whole axis and `Slice{.step = -1}` reverses it.
struct Slice {
  std::optional<int64_t> start = {};
  std::optional<int64_t> stop = {};
  int64_t step = 1;
};
inline constexpr struct Ellipsis {
} ellipsis;
inline constexpr struct NewAxis {
} newaxis;

/// One axis, several, or (the default) all of them: `0`, `{0, 2}`, `{}`.
class Axes {
 public:
  Axes() = default;
  Axes(int axis) : listed_(Dims{axis}) {}
  Axes(std::initializer_list<int64_t> axes) : listed_(axes) {}
  Axes(Dims axes) : listed_(std::move(axes)) {}
  const std::optional<Dims>& listed() const { return listed_; }

 private:
  std::optional<Dims> listed_;
};

class ArrayLike;
class Index;
class Indexed;
struct Cell;

/// A handle to an n-dimensional array. Copies of a handle, and views, share its elements.
///
/// Calls on arrays only record work. It runs, fused, when a value is read or `eval` is called.
class Array {
 public:
  const Shape& shape() const { return layout_.shape; }
  /// The extent of one axis, which may count from the end.
  int64_t shape(int axis) const;
  int ndim() const { return layout_.rank(); }
  int64_t size() const { return layout_.size(); }
  int64_t nbytes() const { return size() * itemsize(dtype_); }
  DType dtype() const { return dtype_; }
  Device device() const { return device_; }

  /// This array if it is there already, else a copy on `device`.
  Array to_device(Device device) const;

  /// NumPy's indexing: `x[2]`, `x[Slice{1, 5}]`, `x[{ellipsis, 0}]`, `x[x > 0]`, `x[{rows, 1}]`.
  /// Assigning to the result writes into this array.
  Indexed operator[](const Index& index) const;
  Indexed operator[](std::initializer_list<Index> indices) const;

  /// A view; or a snapshot, when integers pick one element or any index is an array or a bool.
  Array get(std::span<const Index> indices) const;
  /// Writes `value`, broadcast and cast, to the elements that `indices` pick. Where they repeat,
  /// the last value wins. An index out of range throws IndexError, and nothing is written.
  void set(std::span<const Index> indices, const ArrayLike& value) const;

  /// The only element.
  Scalar item() const;
  template <AnyElement T>
  T item() const {
    return item().as<T>();
  }

  /// Copies the elements in C order to `nbytes()` bytes of host memory.
  void copy_to(void* destination) const;

  /// The elements in C order, cast to `T`.
  template <AnyElement T>
  std::vector<T> to_vector() const {
    const auto count = static_cast<size_t>(size());
    // vector<bool> is packed, so it has no bytes to fill.
    std::vector<std::conditional_t<std::same_as<T, bool>, uint8_t, T>> elements(count);
    copy_to(elements.data(), dtype_of<T>);
    if constexpr (std::same_as<T, bool>) {
      return {elements.begin(), elements.end()};
    } else {
      return elements;
    }
  }

 private:
  friend struct Handle;
  Array(std::shared_ptr<Cell> cell, Layout layout, DType dtype, Device device)
      : cell_(std::move(cell)), layout_(std::move(layout)), dtype_(dtype), device_(device) {}
  void copy_to(void* destination, DType dtype) const;

  std::shared_ptr<Cell> cell_;
  Layout layout_;
  DType dtype_;
  Device device_;
};

/// A parameter that takes an array or a plain number. It refers to the array, so do not keep one.
class ArrayLike {
 public:
  ArrayLike(const Array& array) : array_(&array) {}
  ArrayLike(Scalar scalar) : scalar_(scalar) {}
  template <AnyElement T>
  ArrayLike(T value) : scalar_(value) {}

  /// Null for a plain number.
  const Array* array() const { return array_; }
  Scalar scalar() const { return scalar_; }

 private:
  const Array* array_ = nullptr;
  Scalar scalar_ = false;
};

/// One entry between the brackets. An array holds integers or is a mask, and a bool is a 0-d mask.
class Index {
 public:
  template <std::integral Integer>
  Index(Integer position) : entry_(static_cast<int64_t>(position)) {}
  Index(bool keep) : entry_(keep) {}
  Index(Slice slice) : entry_(slice) {}
  Index(Ellipsis all_other_axes) : entry_(all_other_axes) {}
  Index(NewAxis new_axis) : entry_(new_axis) {}
  Index(const Array& array) : entry_(array) {}

  /// Null if the entry is of another kind.
  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&entry_);
  }

 private:
  std::variant<int64_t, bool, Slice, Ellipsis, NewAxis, Array> entry_;
};

/// What `x[...]` gives: an array that writes into `x` when it is assigned to on the spot.
class Indexed : public Array {
 public:
  Indexed(const Indexed&) = default;
  ~Indexed() = default;
  void operator=(const ArrayLike& value) &&;
  void operator=(const Indexed& value) &&;

 private:
  friend class Array;
  Indexed(Array value, Array target, std::vector<Index> indices)
      : Array(std::move(value)), target_(std::move(target)), indices_(std::move(indices)) {}

  // An assignment is `target_.set(indices_, value)`.
  Array target_;
  std::vector<Index> indices_;
};

/// The elements as NumPy's `str` shows them.
std::string to_string(const Array& x);
/// As NumPy's `repr`: `Array([1, 2], dtype=int32)`, with the device unless it is the CPU.
std::string repr(const Array& x);
std::ostream& operator<<(std::ostream& stream, const Array& x);

}  // namespace strida
