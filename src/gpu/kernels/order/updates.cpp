#include "gpu/kernels/order/updates.hpp"

#include "gpu/kernels/order/radix_sort.hpp"

namespace strida::gpu {
namespace {

ListedUpdates allocate_list(Runtime& runtime, const ScatterCall& call) {
  const int64_t size = call.indices.layout.size();
  return {size, runtime.allocate(size * itemsize(uint32)),
          runtime.allocate(size * itemsize(key_dtype(call.target.dtype)))};
}

/// Whether the updates' buffer can serve as a list's values as it is.
bool is_listed(const Tensor& updates) {
  return updates.layout.offset == 0 && is_contiguous(updates.layout) &&
         itemsize(updates.dtype) >= 4;
}

}  // namespace

Updates::StridedAccess::StridedAccess(Launch& launch, const Layout& layout)
    : offset(launch.u32(layout.offset)),
      strides{launch.u32(layout.strides[0]), launch.u32(layout.strides[1]),
              launch.u32(layout.strides[2])} {}

Updates::Updates(Launch& launch, const ScatterCall& call)
    : is_flat_(call.indices.layout.shape[1] == call.indices.layout.size()),
      indices_(launch.input(*call.indices.buffer, call.indices.dtype)),
      updates_(launch.input(*call.updates.buffer, bits_dtype(call.updates.dtype))),
      index_access_(launch, call.indices.layout),
      update_access_(launch, call.updates.layout),
      count_(launch, call.indices.layout.shape[1]),
      inner_(launch, call.indices.layout.shape[2]),
      extent_(launch.u32(call.target.layout.shape[1])),
      check_(launch, launch.output(*call.fault.buffer, uint32), call.fault,
             call.target.layout.shape[1]) {
  launch.specialise(is_flat_ ? "flat updates" : "updates on three axes");
}

std::array<Value, 3> Updates::coordinates(Value number) const {
  const Value slab = inner_.quotient(number);
  const Value outer = count_.quotient(slab);
  return {outer, slab - outer * count_.value(), number - slab * inner_.value()};
}

Value Updates::position(const StridedAccess& access, Value number) const {
  if (is_flat_) return access.offset + number * access.strides[1];
  const auto [outer, along, inner] = coordinates(number);
  return access.offset + outer * access.strides[0] + along * access.strides[1] +
         inner * access.strides[2];
}

IndexCheck::Checked Updates::destination(Value number, Value user_index) const {
  const IndexCheck::Checked checked = check_(user_index);
  if (is_flat_) return checked;
  const auto [outer, along, inner] = coordinates(number);
  return {checked.in_range, (outer * extent_ + checked.index) * inner_.value() + inner};
}

ListedUpdates order_updates(Runtime& runtime, const ScatterCall& call, UpdateOrder order) {
  const DType value_dtype = key_dtype(call.target.dtype);
  const auto target_size = static_cast<uint64_t>(call.target.layout.size());
  const bool copies_values = !is_listed(call.updates);
  const ListedUpdates listed = allocate_list(runtime, call);

  Launch launch(runtime, "list_updates", copies_values);
  const Updates updates(launch, call);
  const Memory destinations = launch.output(*listed.destinations, uint32);
  const Memory values = launch.output(*listed.values, value_dtype);
  const Value nowhere = launch.u32(call.target.layout.size());
  const auto load = [&](Value number) {
    Values loaded{updates.user_index(number)};
    if (copies_values) loaded.push_back(updates.bits(number));
    return loaded;
  };
  for_each(launch, listed.size, load, [&](Value number, const Values& loaded) {
    const auto [in_range, destination] = updates.destination(number, loaded[0]);
    destinations.store(number, select(in_range, destination, nowhere));
    if (copies_values) values.store(number, loaded[1]);
  });

  ListedUpdates ordered = allocate_list(runtime, call);
  radix_sort(runtime, {.input = {listed.destinations.get(), uint32, 1, listed.size},
                       .range = order == UpdateOrder::sorted ? KeyRange{.highest = target_size}
                                                             : leading_digit_of(target_size),
                       .output = ordered.destinations.get(),
                       .payload = {copies_values ? listed.values.get() : call.updates.buffer,
                                   ordered.values.get(), value_dtype}});
  return ordered;
}

}  // namespace strida::gpu
