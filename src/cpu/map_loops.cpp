#include "cpu/map_loops.hpp"

#include <cstring>

#include "cpu/map_loop_parts.hpp"

namespace strida::cpu {

void finish_tail(void* out, const void* a, const void* b, const void* c, size_t count, MapLoop loop,
                 LoopShape shape) {
  const size_t left = count & (shape.lanes - 1U);
  const size_t done = count - left;
  using Vector = std::array<std::byte, widest_vector_bytes>;
  const auto padded = [&](const void* operand, size_t bytes) {
    Vector copy{};
    if (bytes > 0) {
      std::memcpy(copy.data(), static_cast<const std::byte*>(operand) + done * bytes, left * bytes);
    }
    return copy;
  };
  alignas(widest_vector_bytes) Vector result;
  alignas(widest_vector_bytes) const Vector operands[] = {padded(a, shape.operand_bytes[0]),
                                                          padded(b, shape.operand_bytes[1]),
                                                          padded(c, shape.operand_bytes[2])};
  loop(result.data(), operands[0].data(), operands[1].data(), operands[2].data(), shape.lanes);
  std::memcpy(static_cast<std::byte*>(out) + done * shape.result_bytes, result.data(),
              left * shape.result_bytes);
}

MapLoop find_map_loop(Op op, DType operand, DType result) {
  if (op == Op::cast) return find_cast_loop(operand, result);
  if (op == Op::where) return find_where_loop(operand);
  if (operand == float32) return find_float32_loop(op);
  if (operand == float64) return find_float64_loop(op);
  return find_integer_loop(op, operand);
}

}  // namespace strida::cpu
