// A complex array is a real node of interleaved parts, and its arithmetic is composed of real
// arithmetic. The planner sees through the join, so the parts stay in registers.

#include "strida/complex.hpp"

#include <numbers>

#include "array/arguments.hpp"
#include "array/complex_parts.hpp"
#include "array/join.hpp"
#include "array/map.hpp"
#include "strida/creation.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

Array part_of(const Array& x, int place) {
  const Array parts = as_parts(x);
  const Layout& layout = Handle::layout(parts);
  return Handle::view(parts, {x.shape(), layout.strides.slice(0, x.ndim()), layout.offset + place});
}

}  // namespace

Array real(const Array& x) { return is_complex(x.dtype()) ? part_of(x, 0) : x; }

Array imag(const Array& x) { return is_complex(x.dtype()) ? part_of(x, 1) : zeros_like(x); }

Array conj(const Array& x) {
  return is_complex(x.dtype()) ? assemble({real(x), -imag(x)}) : copy(x);
}

Array angle(const Array& x, const AngleOptions& options) {
  const Array radians = atan2(imag(x), real(x));
  return options.deg ? radians * (180 / std::numbers::pi) : radians;
}

bool is_stored_run(const Array& z) {
  return is_contiguous(Handle::layout(z)) && Handle::node(z)->pending_nodes == 0;
}

Array assemble(const Parts& z) {
  const Layout& layout = Handle::layout(z.real);
  if (layout.rank() < 2 || is_contiguous(layout) || may_repeat(layout) ||
      z.real.shape() != z.imag.shape()) {
    return complex(z.real, z.imag);
  }
  const Dims order = axes_by_stride(layout.strides);
  return permute_dims(complex(permute_dims(z.real, order), permute_dims(z.imag, order)),
                      inverse_permutation(order));
}

Array complex(const Array& real_part, const Array& imaginary_part) {
  require_same_device("complex", real_part, imaginary_part);
  if (is_complex(real_part.dtype()) || is_complex(imaginary_part.dtype())) {
    fail<TypeError>("complex: expected real parts, got {} and {}", to_string(real_part.dtype()),
                    to_string(imaginary_part.dtype()));
  }
  const DType wanted =
      promote_types(promote_types(real_part.dtype(), imaginary_part.dtype()), complex64);
  const DType dtype = available_dtype(wanted, real_part.device());
  const Shape shape = broadcast_pair("complex", real_part.shape(), imaginary_part.shape());
  std::vector<Piece> pieces;
  for (const Array& part : {real_part, imaginary_part}) {
    const Array values = astype(part, part_dtype(dtype), {.copy = false});
    Layout layout = *broadcast(Handle::layout(values), shape);
    layout.shape.push_back(1);
    layout.strides.push_back(0);
    Dims origin = Dims::filled(shape.size(), 0);
    origin.push_back(std::ssize(pieces));
    pieces.push_back({Handle::view(values, std::move(layout)), origin});
  }
  Shape stored = shape;
  stored.push_back(2);
  return from_parts(join(stored, pieces), dtype);
}

}  // namespace strida
