#include <algorithm>
#include <climits>

#include "array/handle.hpp"
#include "core/dtype.hpp"
#include "core/layout.hpp"
#include "cpu/parallel.hpp"
#include "io/file.hpp"
#include "io/npy_header.hpp"
#include "plan/devices.hpp"
#include "strida/creation.hpp"
#include "strida/io.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

/// Small enough to be still in the cache when it is put right after the read.
constexpr int64_t piece_bytes = 1 << 20;

BufferRef host_buffer(int64_t bytes) { return backend_of(Device()).allocator().allocate(bytes); }

/// Gives elements this machine's byte order, and bools the byte 0 or 1.
void put_right(uint8_t* elements, int64_t bytes, const io::NpyHeader& header) {
  if (header.dtype == bool_) {
    std::transform(elements, elements + bytes, elements, [](uint8_t byte) { return byte != 0; });
  } else if (header.swapped) {
    visit_width(itemsize(header.dtype), [&]<class Word>(Word) {
      Word* words = reinterpret_cast<Word*>(elements);
      constexpr size_t unused_bits = CHAR_BIT * (sizeof(uint64_t) - sizeof(Word));
      std::transform(words, words + bytes / sizeof(Word), words,
                     [](Word word) { return __builtin_bswap64(word) >> unused_bits; });
    });
  }
}

BufferRef read_elements(const io::InputFile& file, const io::NpyHeader& header) {
  const int64_t bytes = header.shape.product() * itemsize(header.dtype);
  BufferRef buffer = host_buffer(bytes);
  cpu::parallel_for(ceil_div(bytes, piece_bytes), [&](int64_t piece) {
    const int64_t offset = piece * piece_bytes;
    const int64_t length = std::min(piece_bytes, bytes - offset);
    uint8_t* destination = buffer->data<uint8_t>() + offset;
    file.read(header.data_offset + offset, destination, length);
    put_right(destination, length, header);
  });
  return buffer;
}

}  // namespace

Array load(const std::string& path, const LoadOptions& options) {
  const Device device = options.device ? *options.device : default_device();
  const io::InputFile file(path);
  const io::NpyHeader header = io::read_npy_header(file);
  if (header.shape.product() == 0) return empty(header.shape, {header.dtype, device});

  // Fortran order is C order with the axes reversed, and reversing twice restores them.
  const int rank = header.shape.size();
  Dims order;
  for (int axis = 0; axis < rank; ++axis)
    order.push_back(header.fortran_order ? rank - 1 - axis : axis);
  const Array stored = Handle::adopt(Device(), read_elements(file, header), header.dtype,
                                     permuted(header.shape, order));
  return permute_dims(stored.to_device(device), order);
}

void save(const std::string& path, const Array& x) {
  const BufferRef elements = host_buffer(x.nbytes());
  x.copy_to(elements->handle());
  const std::string header = io::npy_header_bytes(x.dtype(), x.shape());
  io::ReplacementFile file(path);
  file.write(header.data(), std::ssize(header));
  file.write(elements->handle(), x.nbytes());
  file.commit();
}

}  // namespace strida
