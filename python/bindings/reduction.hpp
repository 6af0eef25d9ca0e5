#pragma once

#include "module.hpp"
#include "strida/reduction.hpp"

namespace strida::python {

/// Binds `name(x, axis=None, *, keepdims=False)`.
void bind_reduce(nb::module_& module, const char* name,
                 Array (*function)(const Array&, const ReduceOptions&), const char* description);

/// Binds `name(x, axis=None, *, dtype=None, keepdims=False)`.
void bind_total(nb::module_& module, const char* name,
                Array (*function)(const Array&, const SumOptions&), const char* description);

}  // namespace strida::python
