#include "gpu/kernels/order/keys.hpp"

#include <array>
#include <limits>

#include "gpu/kernels/order/group_scan.hpp"
#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {
namespace {

Bits sign_bit(DType dtype) { return Bits{1} << (8 * itemsize(dtype) - 1); }
Bits all_bits(DType dtype) { return sign_bit(dtype) | (sign_bit(dtype) - 1); }

Value key_constant(DType dtype, Bits bits) {
  return constant(register_type(key_dtype(dtype)), bits);
}

Bits flipped_bits(DType dtype, bool descending) {
  return (is_signed_integer(dtype) ? sign_bit(dtype) : 0) ^ (descending ? all_bits(dtype) : 0);
}

// A summary of keys: the lowest, the highest, and the bits in which any two differ.
constexpr int summary_size = 3;

Value merge_field(int field, Value a, Value b) {
  return field == 0 ? min(a, b) : field == 1 ? max(a, b) : a | b;
}

/// Each group merges the summaries that `load` gives for its chunk.
BufferRef summarise(Runtime& runtime, Launch& launch, DType dtype, const Chunking& chunking,
                    const Load& load) {
  BufferRef result = runtime.allocate(chunking.groups() * summary_size * itemsize(dtype));
  const Memory summaries = launch.output(*result, dtype);
  const ChunkFinder chunks(launch, chunking);
  launch.run(chunking.groups(), group_threads, [&] {
    const auto chunk = chunks.find();
    std::vector<Variable> own;
    for (const Value field : load(chunk.first)) own.emplace_back(field);
    sweep(chunk.first, chunk.last, load, [&](Value, const Values& summary) {
      for (int field = 0; field < summary_size; ++field) {
        own[field] = merge_field(field, own[field], summary[field]);
      }
    });
    for (int field = 0; field < summary_size; ++field) {
      const Value merged = group_scan(dtype, own[field], std::bind_front(merge_field, field));
      if_(is_last_thread(), [&] { summaries.store(group_index() * summary_size + field, merged); });
    }
  });
  return result;
}

}  // namespace

Keys::Keys(Launch& launch, DType dtype, bool descending)
    : dtype_(dtype), flip_(launch.scalar(key_dtype(dtype), flipped_bits(dtype, descending))) {
  launch.specialise(is_floating(dtype) ? "float keys" : "integer keys");
}

Value is_nan_bits(DType dtype, Value bits) {
  const Value infinity = key_constant(dtype, to_bits(highest_value(dtype), dtype));
  return (bits & key_constant(dtype, sign_bit(dtype) - 1)) > infinity;
}

Value float_key(DType dtype, Value bits) {
  const Value zero = key_constant(dtype, sign_bit(dtype));
  const Bits nan = to_bits(std::numeric_limits<double>::quiet_NaN(), dtype);
  // A negative float's key is `zero` less its magnitude, which is `-bits`.
  const Value number = select(bits >= zero, ~bits + 1, bits | zero);
  return select(is_nan_bits(dtype, bits), key_constant(dtype, sign_bit(dtype) | nan), number);
}

Value Keys::is_nan(Value bits) const {
  return is_floating(dtype_) ? is_nan_bits(dtype_, bits) : constant(Type::boolean, false);
}

Value Keys::of(Value bits) const {
  return (is_floating(dtype_) ? float_key(dtype_, bits) : bits) ^ flip_;
}

Value Keys::bits_of(Value key) const {
  const Value ascending = key ^ flip_;
  if (!is_floating(dtype_)) return ascending;
  const Value zero = key_constant(dtype_, sign_bit(dtype_));
  return select(ascending >= zero, ascending ^ zero, ~ascending + 1);
}

Value Keys::highest() const { return key_constant(dtype_, all_bits(key_dtype(dtype_))); }

KeyRange whole_key_range(DType dtype) { return {.highest = all_bits(dtype)}; }

KeyRange measure_key_range(Runtime& runtime, const Rows& input, bool descending) {
  constexpr int chunks_per_processor = 16;
  constexpr int64_t shortest_chunk = 4096;
  constexpr int64_t longest_chunk = 1 << 20;
  const DType dtype = key_dtype(input.dtype);
  const Chunking chunking{1, input.size(),
                          chunk_size(runtime.abilities(), input.size(), chunks_per_processor,
                                     shortest_chunk, longest_chunk)};
  Launch launch(runtime, "summarise_keys");
  const Memory elements = launch.input(*input.buffer, bits_dtype(input.dtype));
  const Keys keys(launch, input.dtype, descending);
  BufferRef summary = summarise(runtime, launch, dtype, chunking, [&](Value index) {
    const Value key = keys.of(elements.load(index));
    return Values{key, key, key ^ keys.of(elements.load(0))};
  });

  if (const int64_t count = chunking.groups(); count > 1) {
    Launch merge(runtime, "merge_key_summaries");
    const Memory partial = merge.input(*summary, dtype);
    summary = summarise(runtime, merge, dtype, {1, count, count}, [&](Value index) {
      const Value first = index * summary_size;
      return Values{partial.load(first), partial.load(first + 1), partial.load(first + 2)};
    });
  }

  return visit_width(itemsize(dtype), [&]<class Key>(Key) {
    std::array<Key, summary_size> fields{};
    runtime.download(*summary, 0, fields.data(), sizeof fields);
    const auto [lowest, highest, varying] = fields;
    return KeyRange{lowest, highest, varying == 0 ? 0 : std::countr_zero(varying)};
  });
}

KeyOffsets::KeyOffsets(Launch& launch, DType dtype, const KeyRange& range, bool descending)
    : keys_(launch, dtype, descending),
      lowest_(launch.scalar(key_dtype(dtype), range.lowest)),
      shift_(launch.u32(range.shift)) {}

Value hash_slot(Value key, Value slots) {
  constexpr uint32_t golden_ratio = 0x9e3779b1;
  const auto mix = [](Value word) { return (word ^ (word >> 16)) * golden_ratio; };
  const Value word = is_wide(key.type()) ? low_word(key) + mix(high_word(key)) : key;
  return multiply_high(mix(word), slots);
}

}  // namespace strida::gpu
