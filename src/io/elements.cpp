#include "io/elements.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include "core/dtype.hpp"
#include "cpu/chunks.hpp"
#include "strida/creation.hpp"
#include "strida/manipulation.hpp"

namespace strida::io {
namespace {

constexpr int64_t task_bytes = 1 << 20;

/// Replaces each word of the buffer by `change(word)`.
template <class Word, class Change>
void change_words(Buffer& buffer, const Change& change) {
  constexpr int64_t width = sizeof(Word);
  const auto pieces = cpu::Chunks::of_size(buffer.bytes() / width, task_bytes / width);
  pieces.in_parallel([&](cpu::Interval piece) {
    Word* words = buffer.data<Word>() + piece.first;
    std::transform(words, words + piece.size, words, change);
  });
}

/// Gives elements this machine's byte order, and bools the byte 0 or 1.
void put_right(Buffer& buffer, const StoredElements& stored) {
  if (stored.dtype == bool_) {
    change_words<uint8_t>(buffer, [](uint8_t byte) { return byte != 0; });
  } else if (stored.swapped) {
    visit_width(itemsize(part_dtype(stored.dtype)), [&]<class Word>(Word) {
      constexpr size_t unused_bits = CHAR_BIT * (sizeof(uint64_t) - sizeof(Word));
      change_words<Word>(buffer, [](Word word) { return __builtin_bswap64(word) >> unused_bits; });
    });
  }
}

}  // namespace

std::optional<int64_t> StoredElements::bytes() const {
  int64_t total = itemsize(dtype);
  for (const int64_t extent : shape) {
    if (__builtin_mul_overflow(total, extent, &total)) return std::nullopt;
  }
  return total;
}

Array read_elements(Source& source, const StoredElements& stored, const LoadOptions& options) {
  const Device device = options.device ? *options.device : default_device();
  const int64_t bytes = stored.bytes().value();
  if (bytes == 0) return empty(stored.shape, {stored.dtype, device});
  BufferRef buffer = source.read_buffer(stored.offset, bytes);
  put_right(*buffer, stored);

  // Fortran order is C order with the axes reversed, and reversing twice restores them.
  const int rank = stored.shape.size();
  Dims order;
  for (int axis = 0; axis < rank; ++axis) {
    order.push_back(stored.fortran_order ? rank - 1 - axis : axis);
  }
  const Array dense =
      Handle::adopt(Device(), std::move(buffer), stored.dtype, permuted(stored.shape, order));
  return permute_dims(dense.to_device(device), order);
}

HostElements::HostElements(const Array& x)
    : dense_(ascontiguousarray(x.to_device(Device()))), node_(computed(dense_)) {}

std::string_view HostElements::bytes() const {
  if (dense_.size() == 0) return {};
  const int64_t offset = Handle::layout(dense_).offset * itemsize(dense_.dtype());
  return {node_->buffer->data<char>() + offset, static_cast<size_t>(dense_.nbytes())};
}

uint64_t from_little_endian(std::string_view bytes) {
  uint64_t value = 0;
  for (size_t place = 0; place < bytes.size(); ++place) {
    value |= uint64_t{static_cast<uint8_t>(bytes[place])} << (CHAR_BIT * place);
  }
  return value;
}

std::string to_little_endian(uint64_t value, int bytes) {
  std::string digits;
  for (; bytes > 0; --bytes, value >>= CHAR_BIT) digits += static_cast<char>(value);
  return digits;
}

void require_distinct_names(std::string_view function, const NamedArrays& arrays) {
  std::set<std::string_view> seen;
  for (const auto& [name, x] : arrays) {
    if (!seen.insert(name).second) {
      fail<ValueError>("{}: expected distinct names, got '{}' twice", function, name);
    }
  }
}

}  // namespace strida::io

namespace strida {

const Array& NamedArrays::at(std::string_view name) const {
  const auto found = std::ranges::find(*this, name, &value_type::first);
  if (found == end()) fail<IndexError>("at: there is no array named '{}'", name);
  return found->second;
}

}  // namespace strida
