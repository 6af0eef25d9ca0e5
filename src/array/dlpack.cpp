#include "strida/dlpack.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "array/handle.hpp"
#include "array/sharing.hpp"
#include "strida/elementwise.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

/// The first version with float8. Nothing later changes what strida writes.
constexpr DLPackVersion written_version = {1, 1};

template <class Managed>
constexpr bool is_versioned = std::same_as<Managed, DLManagedTensorVersioned>;

DLDataTypeCode type_code(DType dtype) {
  if (dtype == bool_) return kDLBool;
  if (dtype == bfloat16) return kDLBfloat;
  if (dtype == float8_e4m3fn) return kDLFloat8_e4m3fn;
  if (dtype == float8_e5m2) return kDLFloat8_e5m2;
  if (is_complex(dtype)) return kDLComplex;
  if (is_floating(dtype)) return kDLFloat;
  return is_signed_integer(dtype) ? kDLInt : kDLUInt;
}

DLDataType data_type(DType dtype) {
  return {static_cast<uint8_t>(type_code(dtype)), static_cast<uint8_t>(CHAR_BIT * itemsize(dtype)),
          1};
}

DType dtype_of_tensor(DLDataType type) {
  for (const DType dtype : all_dtypes) {
    const DLDataType ours = data_type(dtype);
    if (ours.code == type.code && ours.bits == type.bits && ours.lanes == type.lanes) return dtype;
  }
  fail<TypeError>("from_dlpack: expected a strida dtype, got type code {} with {} lanes of {} bits",
                  type.code, type.lanes, type.bits);
}

Layout layout_of_tensor(const DLTensor& tensor) {
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    fail<ValueError>("from_dlpack: expected at most {} axes, got {}", max_rank, tensor.ndim);
  }
  Layout layout;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    layout.shape.push_back(tensor.shape[axis]);
    if (tensor.strides != nullptr) layout.strides.push_back(tensor.strides[axis]);
  }
  return tensor.strides != nullptr ? layout : dense_layout(layout.shape);
}

SharedMemory memory_of_tensor(const DLTensor& tensor) {
  const std::optional<Device> device =
      from_dlpack(DLPackDevice{tensor.device.device_type, tensor.device.device_id});
  if (!device) {
    fail<DeviceError>("from_dlpack: expected memory on the cpu or cuda, got device type {}",
                      static_cast<int>(tensor.device.device_type));
  }
  return {static_cast<char*>(tensor.data) + tensor.byte_offset, dtype_of_tensor(tensor.dtype),
          layout_of_tensor(tensor), *device};
}

/// Copies elements that are not aligned, as rows of bytes.
Array realigned(SharedMemory memory, const ShareOptions& options) {
  const DType dtype = std::exchange(memory.dtype, uint8);
  const Shape shape = memory.layout.shape;
  for (int64_t& stride : memory.layout.strides) stride *= itemsize(dtype);
  memory.layout.shape.push_back(itemsize(dtype));
  memory.layout.strides.push_back(1);
  const NodeRef bytes = computed(copy(from_shared(std::move(memory), options)));
  return Handle::adopt(bytes->device, bytes->buffer, dtype, shape);
}

template <class Managed>
Array import_tensor(Managed* tensor, const FromDLPackOptions& options) {
  const std::shared_ptr<const void> owner(tensor, [](Managed* taken) { discard(taken); });
  uint64_t flags = 0;
  if constexpr (is_versioned<Managed>) {
    if (tensor->version.major != DLPACK_MAJOR_VERSION) {
      fail<ValueError>("from_dlpack: expected DLPack version {}, got {}", DLPACK_MAJOR_VERSION,
                       tensor->version.major);
    }
    flags = tensor->flags;
  }
  SharedMemory memory = memory_of_tensor(tensor->dl_tensor);
  memory.read_only = (flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  memory.owner = owner;
  const bool is_aligned = reinterpret_cast<uintptr_t>(memory.data) % itemsize(memory.dtype) == 0;
  if (!is_aligned && options.copy != false) return realigned(std::move(memory), {options.stream});
  if (options.copy != false && has_stray_bools(memory)) {
    memory.dtype = uint8;
    return astype(from_shared(std::move(memory)), bool_);
  }
  const Array shared = from_shared(std::move(memory), {options.stream});
  return options.copy == true ? copy(shared) : shared;
}

/// A tensor and all that it points to.
template <class Managed>
struct Export {
  Managed tensor;
  SharedMemory memory;
};

DLTensor tensor_over(SharedMemory& memory) {
  const DLPackDevice device = to_dlpack(memory.device);
  return {.data = memory.data,
          .device = {static_cast<DLDeviceType>(device.type), device.index},
          .ndim = memory.layout.rank(),
          .dtype = data_type(memory.dtype),
          .shape = memory.layout.shape.begin(),
          .strides = memory.layout.strides.begin(),
          .byte_offset = 0};
}

/// Why the memory of `x` cannot itself be handed over; null if it can.
const char* obstacle_to_sharing(const Array& x, Device device, bool can_mark_read_only) {
  if (device != x.device()) return "the array is on another device";
  if (is_read_only(x) && !can_mark_read_only) return "a legacy tensor cannot be marked read-only";
  return nullptr;
}

template <class Managed>
Managed* export_tensor(const Array& x, const DLPackOptions& options) {
  const Device device = options.device.value_or(x.device());
  if (device.kind() == Device::Kind::webgpu) {
    fail<DeviceError>("to_dlpack: memory on {} cannot be shared; ask for a copy on the cpu",
                      to_string(device));
  }
  const char* obstacle = obstacle_to_sharing(x, device, is_versioned<Managed>);
  if (obstacle != nullptr && options.copy == false) {
    fail<ValueError>("to_dlpack: copy is false, but {}", obstacle);
  }
  const bool copies = obstacle != nullptr || options.copy == true;
  const Array lent = device != x.device() ? x.to_device(device) : copies ? copy(x) : x;
  auto* exported = new Export<Managed>{{}, share(lent, {options.stream})};
  Managed& tensor = exported->tensor;
  tensor.dl_tensor = tensor_over(exported->memory);
  tensor.manager_ctx = exported;
  tensor.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->manager_ctx); };
  if constexpr (is_versioned<Managed>) {
    tensor.version = written_version;
    tensor.flags = (exported->memory.read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0) |
                   (copies ? DLPACK_FLAG_BITMASK_IS_COPIED : 0);
  }
  return &tensor;
}

}  // namespace

DLPackDevice to_dlpack(Device device) {
  constexpr DLDeviceType by_kind[] = {kDLCPU, kDLCUDA, kDLWebGPU};
  return {by_kind[static_cast<int>(device.kind())], device.index()};
}

std::optional<Device> from_dlpack(DLPackDevice device) {
  if (device.type == kDLCPU || device.type == kDLCUDAHost) return Device();
  const bool is_cuda = device.type == kDLCUDA || device.type == kDLCUDAManaged;
  if (!is_cuda || device.index < 0 || device.index > UINT8_MAX) return std::nullopt;
  return Device(Device::Kind::cuda, static_cast<uint8_t>(device.index));
}

DLManagedTensorVersioned* to_dlpack(const Array& x, const DLPackOptions& options) {
  return export_tensor<DLManagedTensorVersioned>(x, options);
}

DLManagedTensor* to_legacy_dlpack(const Array& x, const DLPackOptions& options) {
  return export_tensor<DLManagedTensor>(x, options);
}

Array from_dlpack(DLManagedTensorVersioned* tensor, const FromDLPackOptions& options) {
  return import_tensor(tensor, options);
}

Array from_dlpack(DLManagedTensor* tensor, const FromDLPackOptions& options) {
  return import_tensor(tensor, options);
}

void discard(DLManagedTensorVersioned* tensor) {
  if (tensor->deleter != nullptr) tensor->deleter(tensor);
}

void discard(DLManagedTensor* tensor) {
  if (tensor->deleter != nullptr) tensor->deleter(tensor);
}

}  // namespace strida
