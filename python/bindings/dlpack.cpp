// DLPack's Python protocol: capsules, and the meaning of its keywords.

#include "dlpack.hpp"

#include <nanobind/stl/pair.h>

#include "core/error.hpp"
#include "graph/streams.hpp"
#include "strida/dlpack.hpp"
#include "strida/manipulation.hpp"

namespace strida::python {
namespace {

using IntegerPair = std::pair<int, int>;

constexpr IntegerPair newest_version = {1, 1};
/// The consumer takes care of the order itself.
constexpr int64_t no_stream = -1;

/// A consumer renames the capsule when it takes the tensor over.
template <class Managed>
struct CapsuleName {
  static constexpr bool is_legacy = std::same_as<Managed, DLManagedTensor>;
  static constexpr const char* fresh = is_legacy ? "dltensor" : "dltensor_versioned";
  static constexpr const char* used = is_legacy ? "used_dltensor" : "used_dltensor_versioned";
};

/// Null unless the capsule still owns a tensor of this kind.
template <class Managed>
Managed* tensor_in(PyObject* capsule) {
  constexpr const char* name = CapsuleName<Managed>::fresh;
  if (PyCapsule_IsValid(capsule, name) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, name));
}

template <class Managed>
nb::object capsule_of(Managed* tensor) {
  const auto destroy = [](PyObject* capsule) {
    const nb::error_scope kept;  // the deleter may run Python code
    if (auto* unused = tensor_in<Managed>(capsule)) discard(unused);
  };
  PyObject* capsule = PyCapsule_New(tensor, CapsuleName<Managed>::fresh, destroy);
  if (capsule == nullptr) discard(tensor);
  return checked(capsule);
}

template <class Managed>
std::optional<Array> take_from(nb::handle capsule, std::optional<bool> copy) {
  Managed* tensor = tensor_in<Managed>(capsule.ptr());
  if (tensor == nullptr) return std::nullopt;
  PyCapsule_SetName(capsule.ptr(), CapsuleName<Managed>::used);
  return from_dlpack(tensor, {.copy = copy});
}

/// The standard asks for BufferError wherever memory cannot be exchanged.
template <class Exchange>
auto with_buffer_errors(const Exchange& exchange) {
  try {
    return exchange();
  } catch (const ValueError& error) {
    throw nb::buffer_error(error.what());
  } catch (const TypeError& error) {
    throw nb::buffer_error(error.what());
  } catch (const DeviceError& error) {
    throw nb::buffer_error(error.what());
  }
}

IntegerPair pair_of(Device device) {
  const DLPackDevice described = to_dlpack(device);
  return {described.type, described.index};
}

std::optional<Device> device_of(nb::handle pair) {
  return from_dlpack(DLPackDevice{nb::cast<int>(nb::int_(pair[0])), nb::cast<int>(pair[1])});
}

std::optional<Stream> consumer_stream(std::optional<int64_t> stream, Device device) {
  if (device.kind() != Device::Kind::cuda) {
    if (!stream || stream == no_stream) return std::nullopt;
    fail<ValueError>("__dlpack__: expected no stream for {}, got {}", to_string(device), *stream);
  }
  if (stream == no_stream) return std::nullopt;
  if (stream && *stream <= 0) {
    fail<ValueError>("__dlpack__: expected a stream, 1 or 2 for a default one, or -1, got {}",
                     *stream);
  }
  return stream ? static_cast<Stream>(*stream) : Streams::legacy_default;
}

nb::object export_dlpack(const Array& x, std::optional<int64_t> stream, nb::handle max_version,
                         nb::handle dl_device, std::optional<bool> copy) {
  const std::optional<Device> device = dl_device.is_none() ? x.device() : device_of(dl_device);
  if (!device) throw nb::buffer_error("__dlpack__: expected a dl_device on the cpu or cuda");
  const DLPackOptions options{consumer_stream(stream, *device), device, copy};
  const bool is_legacy = max_version.is_none() || nb::cast<int>(max_version[0]) < 1;
  return with_buffer_errors([&] {
    return is_legacy ? capsule_of(without_gil([&] { return to_legacy_dlpack(x, options); }))
                     : capsule_of(without_gil([&] { return to_dlpack(x, options); }));
  });
}

/// On CUDA the producer makes our stream wait for its own.
nb::object request_capsule(nb::handle object, std::optional<Device> source,
                           std::optional<bool> copy) {
  nb::dict keywords;
  if (source && source->kind() == Device::Kind::cuda) keywords["stream"] = stream_of(*source);
  // Memory that we cannot address may still be had as a copy on the CPU.
  if (!source) keywords["dl_device"] = pair_of(Device());
  const nb::object method = object.attr("__dlpack__");
  try {
    const nb::object may_copy = copy == false ? nb::object(nb::bool_(false)) : nb::none();
    return method("max_version"_a = newest_version, "copy"_a = may_copy, **keywords);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError) || !source) throw;
  }
  return method(**keywords);  // a producer from before version 1.0
}

Array take_capsule(nb::handle capsule, std::optional<bool> copy) {
  if (auto array = take_from<DLManagedTensorVersioned>(capsule, copy)) return *array;
  if (auto array = take_from<DLManagedTensor>(capsule, copy)) return *array;
  fail<TypeError>("from_dlpack: expected an unused DLPack capsule, got {}", class_name(capsule));
}

void require_copy_allowed(Device destination, std::optional<bool> copy) {
  if (copy == false) {
    fail<ValueError>("from_dlpack: copy=False expects memory that is on {} already",
                     to_string(destination));
  }
}

/// Our own arrays need no loan: another handle shares their elements already.
Array import_own(const Array& x, Device device, std::optional<bool> wants_copy) {
  if (device == x.device()) return wants_copy == true ? copy(x) : x;
  require_copy_allowed(device, wants_copy);
  return without_gil([&] { return x.to_device(device); });
}

}  // namespace

Array import_dlpack(nb::handle object, std::optional<Device> device, std::optional<bool> copy) {
  if (const Array* x = array_in(object)) return import_own(*x, device.value_or(x->device()), copy);
  const std::optional<Device> source = device_of(object.attr("__dlpack_device__")());
  const bool moves = device && device != source;
  if (moves) require_copy_allowed(*device, copy);
  if (!source && !device) {
    throw nb::buffer_error(
        "from_dlpack: expected memory on the cpu or cuda; name a device to ask for a copy");
  }
  const nb::object capsule = request_capsule(object, source, copy);
  const Array x =
      with_buffer_errors([&] { return take_capsule(capsule, moves ? std::nullopt : copy); });
  return moves ? without_gil([&] { return x.to_device(*device); }) : x;
}

void bind_dlpack(nb::module_& module, nb::class_<Array>& type) {
  type.def("__dlpack__", export_dlpack, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none(),
           nb::sig("def __dlpack__(self, *, stream: int | None = None, "
                   "max_version: tuple[int, int] | None = None, "
                   "dl_device: tuple[int, int] | None = None, copy: bool | None = None) "
                   "-> typing.Any"),
           "A DLPack capsule that lends this array's memory. On CUDA, `stream` waits for it.\n\n"
           "An array on WebGPU can only be copied, to a `dl_device` on the CPU or CUDA.");
  type.def(
      "__dlpack_device__", [](const Array& x) { return pair_of(x.device()); },
      "DLPack's device type, and the device's index.");
  module.def(
      "from_dlpack", import_dlpack, "x"_a, nb::kw_only(), "device"_a = nb::none(),
      "copy"_a = nb::none(),
      "An array over the memory of any object that has `__dlpack__`, on the CPU or CUDA.\n\n"
      "It is a copy only if `copy` is true or the memory cannot be shared on `device`. Operations "
      "on shared memory run at the call, so they see the other library's writes in order.");
}

}  // namespace strida::python
