#include "gpu/launch.hpp"

#include "core/interruption.hpp"
#include "gpu/builder/recorder.hpp"

namespace strida::gpu {

// Enough for most kernels, so that a launch allocates each list once.
void Launch::reserve() {
  constexpr int usual_key_bytes = 256, usual_buffers = 8, usual_words = 64;
  key_.reserve(usual_key_bytes);
  bindings_.reserve(usual_buffers);
  buffers_.reserve(usual_buffers);
  scalar_words_.reserve(usual_words);
  scalar_words_.resize(Kernel::fixed_words);
}

Memory Launch::input(const Binding& binding, DType dtype) { return bind(binding, dtype, false); }

Memory Launch::output(const Binding& binding, DType dtype) { return bind(binding, dtype, true); }

Memory Launch::bind(const Binding& binding, DType dtype, bool writable) {
  if (Recorder::is_active()) reject_kernel("a buffer is named inside the body");
  bindings_.push_back(binding);
  buffers_.push_back({dtype, writable});
  return Recorder::memory(static_cast<int>(buffers_.size()) - 1, dtype);
}

Value Launch::scalar(DType dtype, Bits bits) {
  if (Recorder::is_active()) reject_kernel("a scalar is named inside the body");
  const Value argument = Recorder::argument(register_type(dtype), scalar_words_.size());
  const bool extends_sign = is_signed_integer(dtype) && itemsize(dtype) < word_bytes;
  if (extends_sign) bits = from_bits(bits, dtype).as<Bits>();
  append_to_key(scalar_types_, dtype);
  scalar_words_.push_back(static_cast<uint32_t>(bits));
  if (is_wide(argument.type())) scalar_words_.push_back(static_cast<uint32_t>(bits >> word_bits));
  return argument;
}

void Launch::run(int64_t groups, int group_size, const Block& body) {
  if (groups == 0) return;
  if (groups < 0 || groups > INT32_MAX) {
    fail<DeviceError>("kernel {}: expected fewer than 2^31 groups, got {}", name_, groups);
  }
  check_interrupt();
  check_bindings();
  const size_t variant_bytes = key_.size();
  for (const BufferParameter& buffer : buffers_) append_to_key(key_, buffer);
  key_ += scalar_types_;
  append_to_key(key_, group_size, variant_bytes, buffers_.size());
  const std::shared_ptr<CompiledKernel> kernel = runtime_.kernels.find_or_make(
      key_, [&] { return runtime_.compile(record(group_size, body)); });
  key_.resize(variant_bytes);
  scalar_words_[Kernel::group_count_word] = static_cast<uint32_t>(groups);
  runtime_.launch(kernel, groups, bindings_, scalar_words_);
}

// WebGPU would find these only at the submit, and drop the work batched with this launch.
void Launch::check_bindings() const {
  const Abilities& device = runtime_.abilities();
  for (size_t place = 0; place < bindings_.size(); ++place) {
    const Binding& binding = bindings_[place];
    if (binding.bytes > device.max_binding_bytes) {
      fail<DeviceError>("kernel {}: the device binds at most {} bytes, got {}", name_,
                        device.max_binding_bytes, binding.bytes);
    }
    if (binding.first_byte % device.binding_alignment != 0) {
      fail<Error>("kernel {}: buffer {} is bound from byte {}", name_, place, binding.first_byte);
    }
    for (size_t other = 0; other < place; ++other) {
      const bool written = buffers_[place].writable || buffers_[other].writable;
      if (written && bindings_[other].buffer == binding.buffer) {
        fail<Error>("kernel {}: a written buffer is bound as both {} and {}", name_, other, place);
      }
    }
  }
}

Kernel Launch::record(int group_size, const Block& body) const {
  const Abilities& device = runtime_.abilities();
  if (group_size < 1 || group_size > device.max_group_size ||
      std::ssize(buffers_) > device.max_buffers) {
    fail<DeviceError>(
        "kernel {}: expected at most {} threads a group and {} buffers, got {} and {}", name_,
        device.max_group_size, device.max_buffers, group_size, buffers_.size());
  }
  Kernel kernel{.name = name_,
                .group_size = group_size,
                .scalar_words = static_cast<int>(scalar_words_.size())};
  const Recorder recorder(kernel, device);
  for (const auto& [dtype, writable] : buffers_) {
    kernel.storages.push_back(
        make_storage(writable ? Storage::Space::output : Storage::Space::input, dtype));
  }
  body();
  return kernel;
}

}  // namespace strida::gpu
