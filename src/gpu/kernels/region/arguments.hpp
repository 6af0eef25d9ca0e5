#pragma once

#include <optional>
#include <vector>

#include "gpu/kernels/indices.hpp"

namespace strida::gpu {

/// The dtype that an access loads or stores, and whether it is the latter.
struct AccessRole {
  DType dtype = int64;
  bool is_store = false;
};
std::vector<AccessRole> access_roles(const Region& region);

/// Whether one binding, with 32-bit indices, can hold the whole buffer.
bool fits_one_binding(const Abilities& abilities, const Buffer& buffer, DType dtype);

/// A region's buffers, offsets and constants as the arguments of a launch. Addresses are u32s from
/// the start of a binding, and wrap, so negative strides need no care.
class RegionArguments {
 public:
  RegionArguments(Launch& launch, const Abilities& abilities, const Region& region);

  struct BoundAccess {
    AccessRole role;
    std::optional<Memory> memory;
    Value offset;
    Value origin;  ///< For a position: the i64 that address 0 stands for.
    Value gather_stride;
    std::optional<IndexCheck> check;
  };

  const Region& region;
  const Program& program;
  std::vector<BoundAccess> accesses;
  Values constants;
};

/// Some axes of a region, walked by one flat index with the last of them fastest.
class AxisGroup {
 public:
  AxisGroup(Launch& launch, const Region& region, const Dims& axes);

  /// A flat index, taken apart.
  struct Place {
    const AxisGroup* group;
    Value flat;
    Values coordinates;
  };
  Place place(Value flat) const;
  /// How far that place moves an access.
  Value displacement(const Place& place, int access) const;

  Value size() const { return size_; }

 private:
  /// An access that steps evenly along the whole group has one stride, and needs no coordinates.
  struct Steps {
    Dims host;
    Values strides;
  };

  Value size_;
  std::vector<Divisor> inner_extents_;
  std::vector<Steps> distinct_steps_;
  std::vector<int> steps_of_access_;
};

/// The axes in [first, last).
Dims axis_range(int first, int last);

/// How an access behaves over `width` consecutive flat indices of a group, from a multiple of it.
enum class Run : uint8_t { scattered, constant, vector };
Run run_along(const Region& region, int access, const Dims& axes, int width);

}  // namespace strida::gpu
