#include "gpu/kernels/order/scatter_by_sorting.hpp"

#include "gpu/kernels/elementwise.hpp"
#include "gpu/kernels/order/keys.hpp"
#include "gpu/kernels/order/updates.hpp"

namespace strida::gpu {
namespace {

/// Sorted destinations, which go on past the list's end as ones outside the target.
class Destinations {
 public:
  Destinations(Launch& launch, const ListedUpdates& list, const Tensor& target)
      : memory_(launch.input(*list.destinations, uint32)),
        last_(launch.u32(list.size - 1)),
        nowhere_(launch.u32(target.layout.size())) {}

  Value clamp(Value index) const { return min(index, last_); }
  Value at(Value index) const {
    return select(index <= last_, memory_.load(clamp(index)), nowhere_);
  }
  Value nowhere() const { return nowhere_; }
  Value ends_run(Value destination, Value next) const {
    return (destination != next) & (destination != nowhere_);
  }

 private:
  Memory memory_;
  Value last_, nowhere_;
};

void store_last_of_each_run(Runtime& runtime, const Tensor& target, const ListedUpdates& list) {
  Launch launch(runtime, "scatter_last_of_runs");
  const Destinations destinations(launch, list, target);
  const Memory values = launch.input(*list.values, key_dtype(target.dtype));
  const Memory output = launch.output(*target.buffer, bits_dtype(target.dtype));
  const auto load = [&](Value index) {
    return Values{destinations.at(index), destinations.at(index + 1), values.load(index)};
  };
  for_each(launch, list.size, load, [&](Value, const Values& loaded) {
    if_(destinations.ends_run(loaded[0], loaded[1]), [&] { output.store(loaded[0], loaded[2]); });
  });
}

/// Each thread combines a few neighbouring updates. Runs that end among them go to the target, and
/// the one that does not goes to the shorter list that is returned.
ListedUpdates reduce_runs(Runtime& runtime, const ScatterCall& call, const ListedUpdates& list) {
  constexpr int items = 8;
  const DType dtype = call.target.dtype;
  const Reduction reduction = call.reduction.value_or(Reduction::sum);
  const int64_t threads = ceil_div(list.size, items);
  ListedUpdates rest{threads, runtime.allocate(threads * itemsize(uint32)),
                     runtime.allocate(threads * itemsize(dtype))};
  Launch launch(runtime, "scatter_reduce_runs", reduction);
  const Destinations destinations(launch, list, call.target);
  const Memory values = launch.input(*list.values, dtype);
  const Memory target = launch.output(*call.target.buffer, dtype);
  const Memory rest_destinations = launch.output(*rest.destinations, uint32);
  const Memory rest_values = launch.output(*rest.values, dtype);
  for_each(launch, threads, [&](Value thread) {
    const Variable partial(register_type(dtype), 0);
    const Variable open_run(destinations.nowhere());
    repeat(items, [&](Value item) {
      const Value index = thread * items + item;
      const Value destination = destinations.at(index);
      const Value value = values.load(destinations.clamp(index));
      partial = select(destination == open_run, combine(reduction, dtype, partial, value), value);
      open_run = destination;
      if_(destinations.ends_run(destination, destinations.at(index + 1)), [&] {
        target.store(destination, combine(reduction, dtype, target.load(destination), partial));
        open_run = destinations.nowhere();
      });
    });
    rest_destinations.store(thread, open_run);
    rest_values.store(thread, partial);
  });
  return rest;
}

}  // namespace

void scatter_by_sorting(Runtime& runtime, const ScatterCall& call) {
  ListedUpdates list = order_updates(runtime, call, UpdateOrder::sorted);
  if (!call.reduction) return store_last_of_each_run(runtime, call.target, list);
  // A lone thread sees the end of every run that is left.
  do {
    list = reduce_runs(runtime, call, list);
  } while (list.size > 1);
}

}  // namespace strida::gpu
