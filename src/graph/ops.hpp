#pragma once

#include <cstdint>
#include <string_view>

#include "core/dtype.hpp"

namespace strida {

/// An elementwise operation. Its operands share one dtype, but for the bool condition of `where`.
enum class Op : uint8_t {
#define OPERATION(name, ...) name,
#include "graph/operation_table.inc"
  where,
  cast,  ///< To the result's dtype; a plain copy when that is the operand's.
};

/// The dtypes in which an operation is computed, and what a call does with the others.
enum class Domain : uint8_t {
  any,       ///< On bool, add is or and multiply is and.
  number,    ///< Integers and floats; bool becomes int8.
  signable,  ///< Integers and floats; bool is refused.
  real,      ///< Floats; the rest become the smallest float that holds them.
  quotient,  ///< Floats; the rest become the default float.
  rounding,  ///< Floats; the rest are returned as they are.
  bits,      ///< bool and integers; floats are refused.
  integer,   ///< Integers; bool becomes int8, and floats are refused.
  counter,   ///< int64 only.
  logical,   ///< bool; the rest become bool.
};

/// Whether back ends compute operations of this domain in this dtype.
constexpr bool computes_in(Domain domain, DType dtype) {
  switch (domain) {
    case Domain::any:
      return true;
    case Domain::number:
    case Domain::signable:
      return dtype != bool_;
    case Domain::real:
    case Domain::quotient:
    case Domain::rounding:
      return is_floating(dtype);
    case Domain::bits:
      return !is_floating(dtype);
    case Domain::integer:
      return is_integer(dtype);
    case Domain::counter:
      return dtype == int64;
    case Domain::logical:
      break;
  }
  return dtype == bool_;
}

struct OpInfo {
  enum class Result : uint8_t { same, boolean };
  std::string_view name;
  int arity;
  Domain domain;
  Result result;
  int cost;
};

inline constexpr OpInfo op_table[] = {
#define OPERATION(name, arity, domain, result, cost) \
  {#name, arity, Domain::domain, OpInfo::Result::result, cost},
#include "graph/operation_table.inc"
    {"where", 3, Domain::any, OpInfo::Result::same, 1},
    {"cast", 1, Domain::any, OpInfo::Result::same, 1},
};

constexpr const OpInfo& info(Op op) { return op_table[static_cast<int>(op)]; }

/// How elements are combined. `min` and `max` propagate NaN, and serve as `all` and `any` on bool.
/// `argmin` and `argmax` give, as int64, the lowest position of a NaN or else of the extreme.
enum class Reduction : uint8_t { sum, prod, min, max, argmin, argmax };

constexpr bool gives_position(Reduction reduction) { return reduction >= Reduction::argmin; }

std::string_view to_string(Reduction reduction);

/// The elementwise operation that combines two partial results (for `arg*`, their values).
Op combining_op(Reduction reduction);

/// The value that leaves any other unchanged under `combining_op`.
Scalar identity_of(Reduction reduction, DType dtype);

}  // namespace strida
