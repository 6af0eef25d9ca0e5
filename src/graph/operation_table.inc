// Every operation that is a formula of its name, as OPERATION(name, arity, domain, result, cost).
// Define that macro, then include this.

#define UNARY(name, domain, result, cost, description) OPERATION(name, 1, domain, result, cost)
#define BINARY(name, domain, result, cost, description) OPERATION(name, 2, domain, result, cost)
#include "graph/elementwise_table.inc"

#define UNARY(name, domain, result, cost, description) OPERATION(name, 1, domain, result, cost)
#include "graph/special_table.inc"

// Steps of random draws, which are not public functions.
// clang-format off
OPERATION(random_bits,      2, counter, same, 48)
OPERATION(random_up_to,     3, counter, same, 64)
OPERATION(normal_from_bits, 1, real,    same, 24)
// clang-format on

#undef OPERATION
