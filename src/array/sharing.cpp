#include "array/sharing.hpp"

#include <algorithm>

#include "core/interruption.hpp"
#include "graph/streams.hpp"
#include "plan/devices.hpp"
#include "plan/evaluate.hpp"
#include "strida/creation.hpp"
#include "strida/manipulation.hpp"
#include "strida/reduction.hpp"
#include "strida/sharing.hpp"

namespace strida {
namespace {

/// Calls `use(streams)` if the device has them.
template <class Use>
void with_streams(Device device, const Use& use) {
  if (Streams* streams = backend_of(device).streams()) use(*streams);
}

/// The same for a destructor. A device that has failed or shut down runs nothing to wait for.
template <class Use>
void with_streams_if_alive(Device device, const Use& use) noexcept {
  try {
    with_streams(device, use);
  } catch (const DeviceError&) {
    return;
  }
}

void require_addressable(std::string_view function, Device device) {
  if (device.kind() == Device::Kind::webgpu) {
    fail<DeviceError>("{}: expected memory on the cpu or cuda, got {}", function,
                      to_string(device));
  }
}

/// Computes the cell's node, and copies it if anything else refers to it. Needs the cell's lock.
void make_private(Cell& cell) {
  evaluate({&cell.node, 1});
  if (cell.node->fault) throw IndexError(*cell.node->fault);
  const bool is_aliased = cell.node.use_count() > 1 || cell.node->buffer.use_count() > 1;
  if (is_aliased && cell.node->size != 0) {
    const Shape flat{cell.node->size};
    NodeRef fresh = make_node(Node::Kind::map, cell.node->dtype, cell.node->device, flat);
    fresh->add_operand(cell.node, dense_layout(flat));
    evaluate({&fresh, 1});
    cell.node = std::move(fresh);
  }
  cell.small_readers.clear();
}

/// A loan to another library, whose queued work may outlast it.
class ForeignLoan : public Loan {
 public:
  ForeignLoan(const Array& x, std::optional<Stream> stream) : Loan(x), stream_(stream) {}
  ~ForeignLoan() {
    with_streams_if_alive(node()->device, [&](Streams& streams) {
      if (stream_ == Streams::legacy_default) {
        streams.order(Streams::legacy_default, streams.own());
      } else if (stream_ != streams.own()) {
        streams.finish_all();  // the borrower's stream is unknown, or may be gone by now
      }
    });
  }

 private:
  std::optional<Stream> stream_;
};

/// Keeps foreign memory until the device has run what was queued on it.
struct ForeignOwner {
  Device device;
  std::shared_ptr<const void> owner;

  ~ForeignOwner() {
    with_streams_if_alive(device, [](Streams& streams) { streams.finish_own(); });
  }
};

/// Whether no position that the layout visits is too far to address.
bool is_addressable(const Layout& layout, int width) {
  int64_t span = 0;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    int64_t length = 0;
    if (__builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &length) ||
        length == INT64_MIN || __builtin_add_overflow(span, std::abs(length), &span)) {
      return false;
    }
  }
  return span < Limits{}.array_bytes / width;
}

void require_valid(const SharedMemory& memory) {
  const Layout& layout = memory.layout;
  const int width = itemsize(memory.dtype);
  if (layout.strides.size() != layout.rank() || !is_addressable(layout, width)) {
    fail<ValueError>("from_shared: expected strides that can address shape {}, got {}",
                     to_string(layout.shape), to_string(layout.strides));
  }
  const auto address = reinterpret_cast<uintptr_t>(memory.data);
  if (address == 0 || address % width != 0) {
    fail<ValueError>("from_shared: expected an address that is a multiple of {}, got {:#x}", width,
                     address);
  }
}

/// Kernels count on a buffer being whole aligned lines, so the buffer is all the lines that the
/// elements touch, and the array a view into it. No line crosses a page, so the margins can be
/// read; and like the rest of any view's buffer they are never written.
Array view_of_lines(const SharedMemory& memory) {
  const int64_t width = itemsize(memory.dtype);
  const auto [first, last] = reach(memory.layout);
  char* lowest = static_cast<char*>(memory.data) + first * width;
  const auto margin = static_cast<int64_t>(reinterpret_cast<uintptr_t>(lowest) % Buffer::alignment);
  const int64_t bytes = round_up(margin + (last - first + 1) * width, Buffer::alignment);
  const Array lines = Handle::adopt(memory.device, std::make_shared<Buffer>(lowest - margin, bytes),
                                    memory.dtype, {bytes / width});
  Layout layout = memory.layout;
  layout.offset += margin / width - first;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] == 1) layout.strides[axis] = 0;  // a producer may put anything there
  }
  return Handle::view(lines, std::move(layout));
}

}  // namespace

Loan::Loan(Array x) : array_(std::move(x)) {
  Cell& cell = Handle::cell(array_);
  supervised([&] {
    const std::lock_guard lock(cell.mutex);
    if (cell.loans == 0) make_private(cell);
    ++cell.loans;
    node_ = cell.node;
  });
}

Loan::~Loan() {
  node_.reset();
  --Handle::cell(array_).loans;
}

void require_writable(const Array& target) {
  if (Handle::cell(target).read_only) {
    fail<ValueError>("assignment: expected a writable array, got a read-only one");
  }
}

Array settled(const Array& x) {
  Array result = is_shared(x) ? copy(x) : x;
  computed(result);
  return result;
}

void follow_foreign_work(Device device) {
  with_streams(device,
               [](Streams& streams) { streams.order(Streams::legacy_default, streams.own()); });
}

void evaluate_in_turn(const NodeRef& node) {
  follow_foreign_work(node->device);
  evaluate({&node, 1});
  with_streams(node->device,
               [](Streams& streams) { streams.order(streams.own(), Streams::legacy_default); });
}

void overwrite(const Array& target, const Array& value) {
  const Array source = settled(value);
  const Loan loan(target);
  const NodeRef update =
      update_node(loan.node(), as_parts(target), Handle::node(source), as_parts(source));
  update->overwrites = true;
  evaluate_in_turn(update);
}

bool has_stray_bools(SharedMemory memory) {
  if (memory.dtype != bool_ || memory.device != Device()) return false;
  memory.dtype = uint8;
  const Array bytes = from_shared(std::move(memory));
  return bytes.size() != 0 && max(bytes).item<uint8_t>() > 1;
}

Array from_shared(SharedMemory memory, const ShareOptions& options) {
  require_addressable("from_shared", memory.device);
  Array result = empty(memory.layout.shape, {memory.dtype, memory.device});  // checks the shape
  if (result.size() == 0) return result;
  require_valid(memory);
  if (has_stray_bools(memory)) {
    fail<ValueError>("from_shared: expected bools stored as 0 or 1, got other bytes; copy them");
  }
  result = view_of_lines(memory);
  Cell& cell = Handle::cell(result);
  cell.loans = 1;
  cell.read_only = memory.read_only;
  cell.owner = std::make_shared<ForeignOwner>(memory.device, std::move(memory.owner));
  if (options.stream) {
    with_streams(memory.device,
                 [&](Streams& streams) { streams.order(*options.stream, streams.own()); });
  }
  return result;
}

SharedMemory share(const Array& x, const ShareOptions& options) {
  require_addressable("share", x.device());
  computed(x);  // before the loan takes the cell's lock, which would hold up other threads
  const auto loan = std::make_shared<ForeignLoan>(x, options.stream);
  with_streams(x.device(), [&](Streams& streams) {
    streams.order(streams.own(), options.stream.value_or(Streams::legacy_default));
  });
  const Layout& layout = Handle::layout(x);
  const int64_t offset = x.size() != 0 ? layout.offset * itemsize(x.dtype()) : 0;
  return {.data = static_cast<char*>(loan->node()->buffer->handle()) + offset,
          .dtype = x.dtype(),
          .layout = {layout.shape, layout.strides},
          .device = x.device(),
          .read_only = is_read_only(x),
          .owner = loan};
}

bool is_shared(const Array& x) { return Handle::cell(x).loans > 0; }

bool is_read_only(const Array& x) {
  return Handle::cell(x).read_only || may_repeat(Handle::layout(x));
}

Stream stream_of(Device device) {
  const Streams* streams = backend_of(device).streams();
  if (streams == nullptr) {
    fail<DeviceError>("stream_of: expected a cuda device, got {}", to_string(device));
  }
  return streams->own();
}

}  // namespace strida
