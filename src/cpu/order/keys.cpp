#include "cpu/order/keys.hpp"

#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/order/keys.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace strida::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Key>
using FloatLimits = std::numeric_limits<hwy::MakeFloat<Key>>;
template <class Key>
constexpr Key infinity_bits = std::bit_cast<Key>(FloatLimits<Key>::infinity());
template <class Key>
constexpr Key nan_bits = std::bit_cast<Key>(FloatLimits<Key>::quiet_NaN());
template <class Key>
constexpr Key sign_bit = std::numeric_limits<Key>::min();

/// `output[i] = function(input[i])`, on as many elements at a time as a vector holds keys.
template <class Key, class Input, class Output, class Function>
HWY_INLINE void transform(const Input* input, int64_t count, Output* output, Function function) {
  const hn::Rebind<Input, hn::ScalableTag<Key>> from;
  const hn::Rebind<Output, hn::ScalableTag<Key>> to;
  const auto lanes = static_cast<int64_t>(hn::Lanes(from));
  int64_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    hn::StoreU(function(hn::LoadU(from, input + done)), to, output + done);
  }
  if (done == count) return;
  hn::StoreN(function(hn::LoadN(from, input + done, count - done)), to, output + done,
             count - done);
}

/// The bits to invert: all to reverse the order, and the sign to centre a full unsigned range.
template <class Key>
Key inverted_bits(Coding coding) {
  const Key centring = coding.dtype == unsigned_of_width(sizeof(Key)) ? sign_bit<Key> : 0;
  return coding.descending ? ~centring : centring;
}

/// From sign and magnitude to two's complement, which has one zero.
template <class D, class Key = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> float_keys(D d, hn::Vec<D> bits) {
  const auto magnitude = hn::AndNot(hn::Set(d, sign_bit<Key>), bits);
  return hn::IfThenElse(hn::Gt(magnitude, hn::Set(d, infinity_bits<Key>)),
                        hn::Set(d, nan_bits<Key>),
                        hn::IfNegativeThenElse(bits, hn::Neg(magnitude), magnitude));
}

template <class D>
HWY_INLINE hn::Vec<D> float_bits(D d, hn::Vec<D> keys) {
  return hn::Or(hn::Abs(keys), hn::And(keys, hn::Set(d, sign_bit<hn::TFromD<D>>)));
}

template <class Key>
void encode_lanes(Coding coding, const void* elements, int64_t count, Key* keys) {
  const hn::ScalableTag<Key> d;
  const auto inverted = hn::Set(d, inverted_bits<Key>(coding));
  const auto encode_as = [&]<class Element>(Element, auto to_keys) HWY_ATTR {
    transform<Key>(static_cast<const Element*>(elements), count, keys,
                   [&](auto lanes) HWY_ATTR { return hn::Xor(to_keys(lanes), inverted); });
  };
  if constexpr (std::same_as<Key, int32_t>) {
    const auto widen = [&](auto narrow) HWY_ATTR { return hn::PromoteTo(d, narrow); };
    if (coding.dtype == int8) return encode_as(int8_t{}, widen);
    if (coding.dtype == int16) return encode_as(int16_t{}, widen);
    if (coding.dtype == uint16) return encode_as(uint16_t{}, widen);
    if (itemsize(coding.dtype) == 1) return encode_as(uint8_t{}, widen);
  }
  if (is_floating(coding.dtype)) {
    return encode_as(Key{}, [&](auto bits) HWY_ATTR { return float_keys(d, bits); });
  }
  encode_as(Key{}, [](auto bits) HWY_ATTR { return bits; });
}

template <class Key>
void decode_lanes(Coding coding, const Key* keys, int64_t count, void* elements) {
  using D = hn::ScalableTag<Key>;
  const auto inverted = hn::Set(D{}, inverted_bits<Key>(coding));
  const auto decode_as = [&]<class Element>(Element, auto from_keys) HWY_ATTR {
    transform<Key>(keys, count, static_cast<Element*>(elements), [&](auto lanes) HWY_ATTR {
      return from_keys(hn::Rebind<Element, D>{}, hn::Xor(lanes, inverted));
    });
  };
  if constexpr (std::same_as<Key, int32_t>) {
    const auto narrow = [](auto to, auto wide) HWY_ATTR {
      return hn::TruncateTo(to, hn::BitCast(hn::RebindToUnsigned<D>{}, wide));
    };
    if (itemsize(coding.dtype) == 1) return decode_as(uint8_t{}, narrow);
    if (itemsize(coding.dtype) == 2) return decode_as(uint16_t{}, narrow);
  }
  if (is_floating(coding.dtype)) {
    return decode_as(Key{}, [](auto to, auto lanes) HWY_ATTR { return float_bits(to, lanes); });
  }
  decode_as(Key{}, [](auto /*to*/, auto lanes) HWY_ATTR { return lanes; });
}

template <class Key>
bool floats_lose_bits(const Key* floats, int64_t count) {
  const hn::ScalableTag<Key> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto changed = hn::Zero(d);
  const auto check = [&](auto bits) HWY_ATTR {
    changed = hn::Or(changed, hn::Xor(bits, float_bits(d, float_keys(d, bits))));
  };
  int64_t done = 0;
  for (; done + lanes <= count; done += lanes) check(hn::LoadU(d, floats + done));
  check(hn::LoadN(d, floats + done, count - done));
  return !hn::AllTrue(d, hn::Eq(changed, hn::Zero(d)));
}

template <class Key>
KeyRange<Key> range_of_lanes(const Key* keys, int64_t count) {
  const hn::ScalableTag<Key> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto first = hn::Set(d, keys[0]);
  auto low = first;
  auto high = first;
  int64_t done = 0;
  // Two vectors a step, to halve the chain of dependent comparisons.
  for (; done + 2 * lanes <= count; done += 2 * lanes) {
    const auto left = hn::LoadU(d, keys + done);
    const auto right = hn::LoadU(d, keys + done + lanes);
    low = hn::Min(low, hn::Min(left, right));
    high = hn::Max(high, hn::Max(left, right));
  }
  for (; done < count; done += lanes) {
    const auto rest = hn::LoadNOr(first, d, keys + done, count - done);
    low = hn::Min(low, rest);
    high = hn::Max(high, rest);
  }
  return {hn::ReduceMin(d, low), hn::ReduceMax(d, high)};
}

}  // namespace
}  // namespace strida::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strida::cpu {

template <class Key>
KeyRange<Key> range_of(const Key* keys, int64_t count) {
  HWY_EXPORT_T(targets, range_of_lanes<Key>);
  return HWY_DYNAMIC_DISPATCH_T(targets)(keys, count);
}

template <class Key>
void encode(Coding coding, const void* elements, int64_t count, Key* keys) {
  HWY_EXPORT_T(targets, encode_lanes<Key>);
  HWY_DYNAMIC_DISPATCH_T(targets)(coding, elements, count, keys);
}

template <class Key>
void decode(Coding coding, const Key* keys, int64_t count, void* elements) {
  HWY_EXPORT_T(targets, decode_lanes<Key>);
  HWY_DYNAMIC_DISPATCH_T(targets)(coding, keys, count, elements);
}

template <class Key>
bool loses_bits(Coding coding, const void* elements, int64_t count) {
  HWY_EXPORT_T(targets, floats_lose_bits<Key>);
  return is_floating(coding.dtype) &&
         HWY_DYNAMIC_DISPATCH_T(targets)(static_cast<const Key*>(elements), count);
}

template KeyRange<int32_t> range_of(const int32_t*, int64_t);
template KeyRange<int64_t> range_of(const int64_t*, int64_t);
template void encode(Coding, const void*, int64_t, int32_t*);
template void encode(Coding, const void*, int64_t, int64_t*);
template void decode(Coding, const int32_t*, int64_t, void*);
template void decode(Coding, const int64_t*, int64_t, void*);
template bool loses_bits<int32_t>(Coding, const void*, int64_t);
template bool loses_bits<int64_t>(Coding, const void*, int64_t);

}  // namespace strida::cpu
#endif
