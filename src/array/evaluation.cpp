// Everything that reads values: `eval`, `explain`, copies to the host and between devices.

#include "strida/evaluation.hpp"

#include <algorithm>

#include "array/arguments.hpp"
#include "core/interruption.hpp"
#include "plan/devices.hpp"
#include "plan/evaluate.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

/// Calls `visit(device, nodes)` once for each device that the arrays are on.
template <class Visit>
void for_each_device(std::span<const Array> arrays, Visit visit) {
  for (auto first = arrays.begin(); first != arrays.end(); ++first) {
    const Device device = first->device();
    if (std::ranges::find(arrays.begin(), first, device, &Array::device) != first) continue;
    boost::container::small_vector<NodeRef, 4> nodes;
    for (const Array& x : std::span(first, arrays.end())) {
      if (x.device() == device) nodes.push_back(Handle::node(x));
    }
    visit(device, std::span<const NodeRef>(nodes.data(), nodes.size()));
  }
}

}  // namespace

void eval(std::span<const Array> arrays) {
  for_each_device(arrays, [](Device device, std::span<const NodeRef> nodes) {
    evaluate(nodes);
    synchronize(device);
    for (const NodeRef& node : nodes) {
      if (node->fault) throw IndexError(*node->fault);
    }
  });
}

std::string explain(std::span<const Array> arrays) {
  std::string plans;
  for_each_device(arrays, [&](Device /*device*/, std::span<const NodeRef> nodes) {
    plans += (plans.empty() ? "" : "\n") + describe_plan(nodes);
  });
  return plans;
}

void Array::copy_to(void* destination) const {
  if (size() == 0) return;
  const Array source = ascontiguousarray(*this);
  const NodeRef node = computed(source);
  const int64_t offset = source.layout_.offset * itemsize(dtype_);
  supervised([&] { backend_of(device_).download(*node->buffer, offset, destination, nbytes()); });
}

void Array::copy_to(void* destination, DType dtype) const {
  const Array source = supports(device_, dtype) ? *this : to_device(Device());
  astype(source, dtype, {.copy = false}).copy_to(destination);
}

Scalar Array::item() const {
  if (size() != 1) fail<ValueError>("item: expected one element, got shape {}", to_string(shape()));
  std::array<Bits, 2> element{};
  copy_to(element.data());
  return read_element(element.data(), dtype_);
}

Array Array::to_device(Device device) const {
  if (device == device_) return *this;
  make_node(Node::Kind::data, part_dtype(dtype_), device,
            as_parts(*this).shape());  // checks the limits
  Backend& backend = backend_of(device);
  BufferRef buffer = backend.allocator().allocate(nbytes());
  if (device == Device()) {
    copy_to(buffer->handle());
  } else if (size() != 0) {
    const Array source = ascontiguousarray(to_device(Device()));
    const NodeRef node = computed(source);
    backend.upload(*buffer, node->buffer->data<char>() + source.layout_.offset * itemsize(dtype_),
                   nbytes());
  }
  return Handle::adopt(device, std::move(buffer), dtype_, shape());
}

}  // namespace strida
