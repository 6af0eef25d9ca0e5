#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/builder/control.hpp"
#include "gpu/builder/memory.hpp"
#include "gpu/runtime.hpp"

namespace strida::gpu {

/// One launch of a kernel. Naming an argument both binds it and gives the value that the body uses:
///
///     Launch launch(runtime, "double", dtype);
///     const Memory x = launch.output(buffer, dtype);
///     const Value count = launch.u32(size);
///     launch.run(ceil_div(size, 256), 256, [&] {
///       const Value i = global_index();
///       if_(i < count, [&] { x.store(i, x.load(i) * 2); });
///     });
///
/// The body runs only when the kernel is not yet cached. So every host value that shapes it must be
/// in the key; the arguments' types and the group size are there already.
class Launch {
 public:
  /// `name` is an identifier, and `variant` any integers, enums and bools.
  template <class... Variant>
  Launch(Runtime& runtime, const char* name, const Variant&... variant)
      : runtime_(runtime), name_(name), key_(name) {
    reserve();
    append_to_key(key_, '\0', variant...);
  }

  /// Adds bytes to the key.
  void specialise(std::string_view bytes) { key_ += bytes; }

  // A buffer that is written must be bound only once in a launch.
  Memory input(const Binding& binding, DType dtype);
  Memory output(const Binding& binding, DType dtype);  ///< May be read too.

  Value scalar(DType dtype, Bits bits);
  Value u32(int64_t value) { return scalar(uint32, static_cast<uint32_t>(value)); }

  /// Runs `groups` groups, fewer than 2^31, of `group_size` threads. Does not wait.
  void run(int64_t groups, int group_size, const Block& body);

 private:
  struct BufferParameter {
    DType dtype;
    bool writable;
  };

  void reserve();
  Memory bind(const Binding& binding, DType dtype, bool writable);
  void check_bindings() const;
  Kernel record(int group_size, const Block& body) const;

  Runtime& runtime_;
  const char* name_;
  std::string key_;
  std::vector<Binding> bindings_;
  std::vector<BufferParameter> buffers_;
  std::string scalar_types_;
  std::vector<uint32_t> scalar_words_;
};

}  // namespace strida::gpu
