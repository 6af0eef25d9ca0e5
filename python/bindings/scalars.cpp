#include "scalars.hpp"

#include <unordered_set>
#include <utility>

#include "strida/sharing.hpp"

namespace strida::python {
namespace {

/// The living 0-d arrays that are not scalars. The GIL guards it, and it outlasts them all.
std::unordered_set<void*>& mutable_objects() {
  static auto* objects = new std::unordered_set<void*>();
  return *objects;
}

}  // namespace

ArrayObject to_mutable_object(Array array) {
  const bool looks_like_scalar = array.ndim() == 0;
  nb::object object = to_object(std::move(array));
  if (looks_like_scalar) {
    nb::detail::keep_alive(object.ptr(), object.ptr(),
                           [](void* dying) noexcept { mutable_objects().erase(dying); });
    mutable_objects().insert(object.ptr());
  }
  return ArrayObject(std::move(object));
}

bool is_scalar(nb::handle array) {
  const Array& x = *array_in(array);
  return x.ndim() == 0 && !is_shared(x) && !mutable_objects().contains(array.ptr());
}

}  // namespace strida::python
