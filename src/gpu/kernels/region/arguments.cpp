#include "gpu/kernels/region/arguments.hpp"

#include <algorithm>

#include "core/layout.hpp"

namespace strida::gpu {
namespace {

/// One binding, and the accesses that go through it.
struct Window {
  const Buffer* buffer;
  DType dtype;
  int64_t first_byte, end_byte;
  bool is_written;
};

Window window_of(const Abilities& abilities, const Region& region, const Access& access,
                 AccessRole role) {
  Window window{access.buffer, role.dtype, 0, access.buffer->bytes(), role.is_store};
  if (!fits_one_binding(abilities, *access.buffer, role.dtype)) {
    const auto [first, last] = reach(region.shape, access.strides, access.offset);
    window.first_byte =
        first * itemsize(role.dtype) / abilities.binding_alignment * abilities.binding_alignment;
    window.end_byte = (last + 1) * itemsize(role.dtype);
  }
  return window;
}

/// Widens a window to take in this one where a binding can hold both, else adds it.
size_t share_window(const Abilities& abilities, std::vector<Window>& windows,
                    const Window& wanted) {
  for (Window& window : windows) {
    const int64_t first = std::min(window.first_byte, wanted.first_byte);
    const int64_t end = std::max(window.end_byte, wanted.end_byte);
    if (window.buffer == wanted.buffer && end - first <= abilities.max_binding_bytes &&
        (end - first) / itemsize(wanted.dtype) <= INT32_MAX) {
      window = {window.buffer, window.dtype, first, end, window.is_written || wanted.is_written};
      return &window - windows.data();
    }
  }
  windows.push_back(wanted);
  return windows.size() - 1;
}

/// The access's axes within a group, merged where it steps evenly.
Layout merged_along(const Region& region, const Access& access, const Dims& axes) {
  Layout layout{permuted(region.shape, axes), permuted(access.strides, axes)};
  Dims* const strides[] = {&layout.strides};
  merge_axes(layout.shape, strides);
  return layout;
}

}  // namespace

std::vector<AccessRole> access_roles(const Region& region) {
  std::vector<AccessRole> roles(region.accesses.size());
  for (const Instruction& instruction : region.program->instructions) {
    if (instruction.kind == Instruction::Kind::load ||
        instruction.kind == Instruction::Kind::gather) {
      roles[instruction.slot].dtype = instruction.dtype;
    }
  }
  for (const Store& store : region.program->stores) {
    roles[store.access] = {region.program->instructions[store.value].dtype, true};
  }
  return roles;
}

bool fits_one_binding(const Abilities& abilities, const Buffer& buffer, DType dtype) {
  return buffer.bytes() <= abilities.max_binding_bytes &&
         buffer.bytes() / itemsize(dtype) <= INT32_MAX;
}

RegionArguments::RegionArguments(Launch& launch, const Abilities& abilities, const Region& of)
    : region(of), program(*of.program), accesses(of.accesses.size()) {
  launch.specialise(program.key);
  const std::vector<AccessRole> roles = access_roles(region);
  std::vector<Window> windows;
  std::string window_of_access(roles.size(), '\0');
  for (size_t index = 0; index < roles.size(); ++index) {
    if (const Access& access = region.accesses[index]; access.buffer != nullptr) {
      window_of_access[index] = static_cast<char>(
          share_window(abilities, windows, window_of(abilities, region, access, roles[index])));
    }
  }
  launch.specialise(window_of_access);
  std::vector<Memory> memories;
  for (const Window& window : windows) {
    const Binding binding(*window.buffer, window.first_byte, window.end_byte - window.first_byte);
    memories.push_back(window.is_written ? launch.output(binding, window.dtype)
                                         : launch.input(binding, window.dtype));
  }

  std::optional<Memory> faults;
  for (size_t index = 0; index < roles.size(); ++index) {
    const Access& access = region.accesses[index];
    BoundAccess& bound = accesses[index];
    bound.role = roles[index];
    int64_t origin = 0;
    if (access.buffer != nullptr) {
      const auto window = static_cast<uint8_t>(window_of_access[index]);
      bound.memory = memories[window];
      origin = windows[window].first_byte / itemsize(bound.role.dtype);
    } else {
      origin = reach(region.shape, access.strides, access.offset).first;
      bound.origin = launch.scalar(int64, origin);
    }
    bound.offset = launch.u32(access.offset - origin);
    if (access.gather.extent != 0) {
      if (!faults) faults = launch.output(*access.gather.fault.buffer, uint32);
      bound.check.emplace(launch, *faults, access.gather.fault, access.gather.extent);
      bound.gather_stride = launch.u32(access.gather.stride);
    }
  }

  for (const Instruction& instruction : program.instructions) {
    if (instruction.kind == Instruction::Kind::constant) {
      constants.push_back(launch.scalar(instruction.dtype, region.constants[instruction.slot]));
    }
  }
}

AxisGroup::AxisGroup(Launch& launch, const Region& region, const Dims& axes)
    : size_(launch.u32(permuted(region.shape, axes).product())) {
  std::string key(1, static_cast<char>(axes.size()));
  bool needs_coordinates = false;
  for (const Access& access : region.accesses) {
    Dims steps = merged_along(region, access, axes).strides;
    if (steps.size() > 1) {
      steps = permuted(access.strides, axes);
      needs_coordinates = true;
    }
    const auto known = std::ranges::find(distinct_steps_, steps, &Steps::host);
    steps_of_access_.push_back(static_cast<int>(known - distinct_steps_.begin()));
    append_to_key(key, static_cast<uint8_t>(steps_of_access_.back()),
                  static_cast<uint8_t>(steps.size()));
    if (known != distinct_steps_.end()) continue;
    Values strides;
    for (const int64_t stride : steps) {
      const bool is_literal = stride == 0 || stride == 1;
      key += is_literal ? static_cast<char>(stride) : 's';
      strides.push_back(is_literal ? Value(stride) : launch.u32(stride));
    }
    distinct_steps_.push_back({steps, strides});
  }
  launch.specialise(key);
  for (int axis = 1; needs_coordinates && axis < axes.size(); ++axis) {
    inner_extents_.emplace_back(launch, region.shape[axes[axis]]);
  }
}

AxisGroup::Place AxisGroup::place(Value flat) const {
  Place place{this, flat, Values(inner_extents_.size() + 1)};
  for (size_t axis = inner_extents_.size(); axis > 0; --axis) {
    const Divisor& extent = inner_extents_[axis - 1];
    const Value outer = extent.quotient(flat);
    place.coordinates[axis] = flat - outer * extent.value();
    flat = outer;
  }
  place.coordinates[0] = flat;
  return place;
}

Value AxisGroup::displacement(const Place& place, int access) const {
  const Steps& steps = distinct_steps_[steps_of_access_[access]];
  Value total = constant(Type::u32, 0);
  for (int axis = 0; axis < steps.host.size(); ++axis) {
    if (steps.host[axis] == 0) continue;
    total = total +
            (steps.host.size() == 1 ? place.flat : place.coordinates[axis]) * steps.strides[axis];
  }
  return total;
}

Dims axis_range(int first, int last) {
  Dims axes;
  for (int axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

Run run_along(const Region& region, int access, const Dims& axes, int width) {
  const Access& of = region.accesses[access];
  const Layout along = merged_along(region, of, axes);
  if (along.rank() == 0) return Run::constant;
  if (along.rank() > 1 && along.shape.back() % width != 0) return Run::scattered;
  if (along.strides.back() == 0) return Run::constant;

  const auto is_aligned = [width](int64_t elements) { return elements % width == 0; };
  bool aligned = along.strides.back() == 1 && of.buffer != nullptr && of.gather.extent == 0 &&
                 is_aligned(of.offset) &&
                 std::ranges::all_of(along.strides.slice(0, along.rank() - 1), is_aligned);
  for (int axis = 0; axis < region.shape.size(); ++axis) {
    aligned &= std::ranges::count(axes, axis) != 0 || region.shape[axis] == 1 ||
               is_aligned(of.strides[axis]);
  }
  return aligned ? Run::vector : Run::scattered;
}

}  // namespace strida::gpu
