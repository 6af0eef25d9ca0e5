#include "array/pinning.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/interruption.hpp"
#include "plan/evaluate.hpp"

namespace strida {
namespace {

constexpr int64_t byte_budget = int64_t{64} << 20;
/// So many of the newest are left alone: they are likely parts of one formula, which should fuse.
constexpr size_t spared = 4;

struct Pin {
  std::weak_ptr<Cell> cell;
  int64_t bytes;
};

/// Gives the pins that are due, if there are any.
std::vector<Pin> add_pin(Pin pin) {
  struct Ledger {
    std::mutex mutex;
    std::vector<Pin> pins;
    int64_t bytes = 0;
  };
  static auto& ledger = *new Ledger;  // never destroyed: arrays may outlive `main`
  const std::lock_guard lock(ledger.mutex);
  std::vector<Pin>& pins = ledger.pins;
  ledger.bytes += pins.emplace_back(std::move(pin)).bytes;
  const auto is_over_budget = [&](int64_t budget) {
    return pins.size() >= 2 * spared && ledger.bytes > budget;
  };
  const auto recount = [&] {
    ledger.bytes = 0;
    for (const Pin& kept : pins) ledger.bytes += kept.bytes;
  };
  if (!is_over_budget(byte_budget)) return {};
  std::erase_if(pins, [](const Pin& old) { return old.cell.expired(); });
  recount();
  if (!is_over_budget(byte_budget / 2)) return {};
  std::vector<Pin> due(pins.begin(), pins.end() - spared);
  pins.erase(pins.begin(), pins.end() - spared);
  recount();
  return due;
}

}  // namespace

void note_pinning(const std::shared_ptr<Cell>& cell, int64_t bytes) {
  std::map<std::pair<Device::Kind, int>, std::vector<std::weak_ptr<Node>>> by_device;
  for (const Pin& pin : add_pin({cell, std::min(bytes, byte_budget)})) {
    if (const std::shared_ptr<Cell> holder = pin.cell.lock()) {
      const std::lock_guard lock(holder->mutex);
      const Device device = holder->node->device;
      by_device[{device.kind(), device.index()}].push_back(holder->node);
    }
  }
  for (const auto& [device, nodes] : by_device) supervised([&] { evaluate_idle(nodes); });
}

}  // namespace strida
