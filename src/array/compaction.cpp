#include "array/compaction.hpp"

#include "array/arguments.hpp"
#include "plan/devices.hpp"
#include "strida/elementwise.hpp"
#include "strida/indexing.hpp"
#include "strida/manipulation.hpp"
#include "strida/sharing.hpp"

namespace strida {
namespace {

Census take_census(const char* function, const Array& mask) {
  if (mask.size() == 0) return {};
  require_kernel_size(function, mask.device(), mask.size(), itemsize(bool_));
  const NodeRef flags = computed(dense(astype(mask, bool_, {.copy = false})));
  return backend_of(mask.device()).census({flags->buffer.get(), bool_, 1, mask.size()});
}

/// Compacts its operand, or with none the positions.
NodeRef make_compact_node(std::shared_ptr<const Census> census, DType dtype, Device device) {
  NodeRef node = make_node(Node::Kind::kernel, dtype, device, {census->count});
  node->footprint = census->count;
  std::string description = text("compact {} of {}", census->count, census->length);
  node->kernel = std::make_unique<Primitive>(
      std::move(description), [census = std::move(census), dtype](const Primitive::Call& call) {
        Buffer* values = call.inputs.empty() ? nullptr : call.inputs[0].buffer;
        call.backend.compact({census.get(), values, itemsize(dtype), call.outputs[0].get()});
      });
  return node;
}

}  // namespace

Array true_positions(const char* function, const Array& mask) {
  auto census = std::make_shared<const Census>(take_census(function, mask));
  require_kernel_size(function, mask.device(), census->count, itemsize(int64));
  return record_array(make_compact_node(std::move(census), int64, mask.device()), {});
}

Compaction::Compaction(const Array& values, const Array& mask, Census census)
    : values_(copy(values)), mask_(copy(mask)), census_(std::move(census)) {}

Array Compaction::record(const Array& values, const Array& mask, Census census) {
  const std::shared_ptr<Compaction> compaction(new Compaction(values, mask, std::move(census)));
  NodeRef node =
      make_compact_node({compaction, &compaction->census_}, values.dtype(), values.device());
  compaction->result_ = node.get();
  Input input[] = {compaction->values_};
  Array result = record_array(std::move(node), input);
  Handle::cell(result).compaction = compaction;
  return result;
}

Array Compaction::select(const char* function, const Array& values, const Array& mask) {
  require_same_device(function, values, mask);
  if (is_complex(values.dtype())) return take(values, true_positions(function, mask));
  require_kernel_size(function, values.device(), values.size(), itemsize(values.dtype()));
  Census census = take_census(function, mask);
  if (!is_shared(values)) return record(values, mask, std::move(census));
  // A read of shared memory runs at once, so there is nothing to keep for later.
  const Array source = dense(values);
  Input input[] = {source};
  return record_array(make_compact_node(std::make_shared<const Census>(std::move(census)),
                                        values.dtype(), values.device()),
                      input);
}

std::shared_ptr<const Compaction> Compaction::behind(const Array& x) {
  Cell& cell = Handle::cell(x);
  const std::lock_guard lock(cell.mutex);
  auto compaction = cell.compaction.lock();
  const bool is_current = compaction && compaction->result_ == cell.node.get() &&
                          Handle::layout(x) == dense_layout(cell.node->shape);
  return is_current ? compaction : nullptr;
}

bool Compaction::has_mask(const Array& mask) const {
  return mask.shape() == mask_.shape() && is_contiguous(Handle::layout(mask)) &&
         Handle::lasting_node(mask) == Handle::node(mask_);
}

void Compaction::reselect(const Array& target, const Array& values) const {
  const Array selected = record(values, mask_, census_);
  write(target, selected);
  Cell& cell = Handle::cell(target);
  const std::lock_guard lock(cell.mutex);
  cell.compaction = Handle::cell(selected).compaction;
}

}  // namespace strida
