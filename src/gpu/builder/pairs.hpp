#pragma once

#include <functional>

#include "gpu/builder/kernel.hpp"

/// 64-bit integers for a device that has none, as arithmetic on their two words.
namespace strida::gpu::pairs {

/// Arithmetic other than the remainder, a shift by a u32, or a comparison.
Value binary(Opcode opcode, Value a, Value b);

// Applies `function` to the low words, then to the high ones.
Value wordwise(Value a, const std::function<Value(Value)>& function);
Value wordwise(Value a, Value b, const std::function<Value(Value, Value)>& function);

/// The u64 of an i32 or u32, extended by its sign.
Value widen(Value word);
Value multiply_high(Value a, Value b);

// A device without 64-bit integers has no f64, so these are for f32.
Value to_float(Value a);
Value from_float(Value a, Type type);

}  // namespace strida::gpu::pairs
