// A census packs the mask into bits and counts each chunk, so that chunks compact side by side.

#include <bit>
#include <numeric>

#include "cpu/chunks.hpp"
#include "cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/compact.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int word_bits = UINT64_WIDTH;
/// With up to this many bits set, visiting each is faster than compressing vectors.
constexpr int sparse_word_bits = 8;

/// Gives the number of bits set. `part` starts at a whole word.
int64_t pack_bits(const uint8_t* mask, Interval part, uint64_t* words) {
  const hn::CappedTag<uint8_t, word_bits> d;
  int64_t count = 0;
  for (int64_t first = part.first; first < part.end(); first += word_bits) {
    const int64_t remaining = part.end() - first;
    uint64_t word = 0;
    if (remaining >= word_bits) {
      for (size_t bit = 0; bit < word_bits; bit += hn::Lanes(d)) {
        word |= hn::BitsFromMask(d, hn::Ne(hn::LoadU(d, mask + first + bit), hn::Zero(d))) << bit;
      }
    } else {
      for (int bit = 0; bit < remaining; ++bit) word |= uint64_t{mask[first + bit]} << bit;
    }
    words[first / word_bits] = word;
    count += static_cast<int64_t>(hwy::PopCount(word));
  }
  return count;
}

template <class T>
struct Values {
  const T* values;
  T at(int64_t position) const { return values[position]; }
  auto from(hn::ScalableTag<T> d, int64_t first) const { return hn::LoadU(d, values + first); }
};

struct Positions {
  static uint64_t at(int64_t position) { return position; }
  static auto from(hn::ScalableTag<uint64_t> d, int64_t first) { return hn::Iota(d, first); }
};

/// Fills [output, end) from the elements at `first` and after.
template <class T, class Source>
void compress(const uint64_t* words, int64_t first, Source source, T* output, const T* end) {
  const hn::ScalableTag<T> d;
  for (; output != end; first += word_bits) {
    uint64_t word = words[first / word_bits];
    // A vector store writes past what it keeps, which must not reach the next chunk's part.
    if (hwy::PopCount(word) <= sparse_word_bits || end - output < word_bits) {
      for (; word != 0; word &= word - 1) *output++ = source.at(first + std::countr_zero(word));
      continue;
    }
    for (int bit = 0; bit < word_bits; bit += static_cast<int>(hn::Lanes(d))) {
      const uint64_t bits = word >> bit;
      output += hn::CompressBitsStore(source.from(d, first + bit),
                                      reinterpret_cast<const uint8_t*>(&bits), d, output);
    }
  }
}

template <class T>
void compact_as(const CompactCall& call, const uint64_t* words, int64_t first, Interval written) {
  T* output = call.output->data<T>() + written.first;
  if constexpr (sizeof(T) == sizeof(int64_t)) {
    if (call.values == nullptr) {
      return compress(words, first, Positions{}, output, output + written.size);
    }
  }
  compress(words, first, Values<T>{call.values->data<T>()}, output, output + written.size);
}

void compact_chunk(const CompactCall& call, const uint64_t* words, int64_t first,
                   Interval written) {
  visit_width(call.element_bytes, [&]<class T>(T) { compact_as<T>(call, words, first, written); });
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {
namespace {

HWY_EXPORT(pack_bits);
HWY_EXPORT(compact_chunk);

/// The notes of a census: the mask's bits, and where each chunk's output starts and the last ends.
enum Note : uint8_t { bits_note, starts_note };

Chunks chunks_of(int64_t length) {
  constexpr int64_t chunk_size = 64 << 10;
  return Chunks::of_size(length, chunk_size);
}

}  // namespace

Census census(const Rows& mask) {
  const Chunks chunks = chunks_of(mask.length);
  Census result{.length = mask.length,
                .notes = {allocate(ceil_div(mask.length, UINT64_WIDTH) * itemsize(uint64)),
                          allocate((chunks.count() + 1) * itemsize(int64))}};
  auto* const starts = result.notes[starts_note]->data<int64_t>();
  starts[0] = 0;
  parallel_for(chunks.count(), [&](int64_t chunk) {
    starts[chunk + 1] = HWY_DYNAMIC_DISPATCH(pack_bits)(mask.buffer->data<uint8_t>(), chunks[chunk],
                                                        result.notes[bits_note]->data<uint64_t>());
  });
  std::partial_sum(starts, starts + chunks.count() + 1, starts);
  result.count = starts[chunks.count()];
  return result;
}

void compact(const CompactCall& call) {
  const Chunks chunks = chunks_of(call.census->length);
  const auto* const words = call.census->notes[bits_note]->data<uint64_t>();
  const auto* const starts = call.census->notes[starts_note]->data<int64_t>();
  parallel_for(chunks.count(), [&](int64_t chunk) {
    const Interval written{starts[chunk], starts[chunk + 1] - starts[chunk]};
    HWY_DYNAMIC_DISPATCH(compact_chunk)(call, words, chunks[chunk].first, written);
  });
}

}  // namespace strida::cpu
#endif
