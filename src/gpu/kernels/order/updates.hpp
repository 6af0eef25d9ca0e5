#pragma once

#include <array>

#include "gpu/kernels/order/sweep.hpp"

namespace strida::gpu {

/// A scatter's updates inside a kernel, numbered in C order of [outer, count, inner].
class Updates {
 public:
  Updates(Launch& launch, const ScatterCall& call);

  Value user_index(Value number) const { return indices_.load(position(index_access_, number)); }
  Value bits(Value number) const { return updates_.load(position(update_access_, number)); }

  /// Where in the flattened target the update goes. Reports an index that is out of range.
  IndexCheck::Checked destination(Value number, Value user_index) const;

 private:
  struct StridedAccess {
    Value offset;
    std::array<Value, 3> strides;  ///< A negative one wraps around.

    StridedAccess(Launch& launch, const Layout& layout);
  };

  std::array<Value, 3> coordinates(Value number) const;
  Value position(const StridedAccess& access, Value number) const;

  bool is_flat_;
  Memory indices_, updates_;
  StridedAccess index_access_, update_access_;
  Divisor count_, inner_;
  Value extent_;
  IndexCheck check_;
};

/// Updates in a new order. One that was out of range goes just past the target's end.
struct ListedUpdates {
  int64_t size;
  BufferRef destinations;  ///< u32 positions in the flattened target.
  BufferRef values;        ///< Bits, widened to at least 32.
};

enum class UpdateOrder : uint8_t { partitioned, sorted };

/// Orders the updates stably by their destinations, or by the leading bits of those.
ListedUpdates order_updates(Runtime& runtime, const ScatterCall& call, UpdateOrder order);

}  // namespace strida::gpu
