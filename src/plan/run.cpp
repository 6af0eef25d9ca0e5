// Binds a plan to the buffers of one graph and runs it.

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "core/layout.hpp"
#include "plan/plan.hpp"

namespace strida {
namespace {

using Role = PlannedRegion::Source::Role;
using Buffers = boost::container::small_vector<BufferRef, 2>;

// A region of this many instructions, and instructions times elements, keeps the CPU busy for long.
constexpr int64_t long_region_instructions = 8;
constexpr int64_t long_region_work = int64_t{1} << 30;

/// Work that overwrites its input cannot stop halfway, so long work should not be done in place.
bool is_long(const Region& region, Device device) {
  const int64_t instructions = std::ssize(region.program->instructions);
  return instructions >= long_region_instructions && device == Device() &&
         region.shape.product() >= long_region_work / instructions;
}

/// Calls `work`, and lets nothing interrupt it if it changes a buffer `in_place`.
template <class Work>
void run_whole_if(bool in_place, const Work& work) {
  if (!in_place) return work();
  const InterruptScope uninterruptible;
  work();
}

/// Carries "an index was out of range" from the node that found it to all that depend on it.
class Faults {
 public:
  Faults(const Plan& plan, const Survey& survey, Backend& backend)
      : plan_(plan), survey_(survey), backend_(backend) {
    const auto is_faulty = [](const Survey::Entry& entry) { return entry.node->fault != nullptr; };
    if (plan.checked_slots.empty() && std::ranges::none_of(survey.entries, is_faulty)) return;
    // Most nodes are gone by the end of the run, so what is needed of them is noted now.
    for (const Survey::Entry& entry : survey.entries) faults_.push_back(entry.node->fault);
    for (const int slot : plan.surviving_slots)
      survivors_.push_back(*survey.entries[slot].reference);
    for (const int slot : plan.checked_slots) rules_.push_back(survey.node(slot).index_rule);
    if (rules_.empty()) return;
    words_.resize(rules_.size() * FaultSlot::words);
    buffer_ = backend.allocator().allocate(bytes());
    backend.upload(*buffer_, words_.data(), bytes());
  }

  FaultSlot slot_of(int slot) const {
    const auto place = std::ranges::find(plan_.checked_slots, slot) - plan_.checked_slots.begin();
    return {buffer_.get(), static_cast<int>(place) * FaultSlot::words};
  }

  void settle() {
    if (faults_.empty()) return;
    const InterruptScope uninterruptible;  // the nodes are data already, and must not lose a fault
    if (buffer_) backend_.download(*buffer_, 0, words_.data(), bytes());
    for (size_t place = 0; place < rules_.size(); ++place) {
      const uint32_t* words = &words_[place * FaultSlot::words];
      if (words[0] == 0) continue;
      int64_t index = 0;
      std::memcpy(&index, words + 2, sizeof index);
      faults_[plan_.checked_slots[place]] =
          std::make_shared<std::string>(rules_[place].violation(index));
    }
    auto edge = survey_.edges.begin();
    for (int slot = 0; slot < survey_.size(); ++slot) {
      const auto end = slot + 1 < survey_.size()
                           ? survey_.edges.begin() + survey_.entries[slot + 1].first_edge
                           : survey_.edges.end();
      for (; edge != end; ++edge) {
        if (faults_[edge->slot]) faults_[slot] = faults_[edge->slot];
      }
    }
    for (size_t index = 0; index < survivors_.size(); ++index) {
      survivors_[index]->fault = faults_[plan_.surviving_slots[index]];
      survivors_[index]->may_fault = survivors_[index]->fault != nullptr;
    }
  }

 private:
  int64_t bytes() const { return static_cast<int64_t>(words_.size() * sizeof(uint32_t)); }

  const Plan& plan_;
  const Survey& survey_;
  Backend& backend_;
  std::vector<std::shared_ptr<const std::string>> faults_;
  std::vector<NodeRef> survivors_;
  std::vector<IndexRule> rules_;
  std::vector<uint32_t> words_;
  BufferRef buffer_;
};

class Runner {
 public:
  Runner(const Plan& plan, const Survey& survey, Backend& backend)
      : survey_(survey), backend_(backend), faults_(plan, survey, backend) {}

  void run(const Step& step) {
    if (step.slot == no_slot) {
      run_regions(step);
      return;
    }
    Node& node = survey_.node(step.slot);
    if (node.kind == Node::Kind::output) {
      node.complete(std::move(node.operands[0].node->extra_outputs[node.output_index]));
    } else if (node.kind == Node::Kind::update) {
      run_update(step, node);
    } else {
      run_kernel(step, node);
    }
  }

  void finish() { faults_.settle(); }

 private:
  BufferRef allocate(int64_t bytes) { return backend_.allocator().allocate(bytes); }

  BufferRef donated_buffer(const Step& step) const {
    if (step.donor == no_slot) return nullptr;
    const BufferRef& buffer = survey_.node(step.donor).buffer;
    return buffer.use_count() == 1 ? buffer : nullptr;
  }

  /// The region with all but its stores bound. It is reused, so that a run allocates
  /// nothing.
  Region& bind(const PlannedRegion& planned) const {
    thread_local Region reused;
    Region& region = reused;
    region = planned.region;
    for (const int slot : planned.constant_slots)
      region.constants.push_back(survey_.node(slot).constant);
    for (size_t index = 0; index < planned.sources.size(); ++index) {
      const PlannedRegion::Source& source = planned.sources[index];
      Access& access = region.accesses[index];
      access.offset += survey_.offsets[source.anchor];
      if (source.role == Role::load || source.role == Role::gather) {
        access.buffer = survey_.node(source.slot).buffer.get();
      }
      if (source.role == Role::gather) {
        const Node& gather = survey_.node(source.gather_slot);
        access.gather = {gather.index_rule.extent, gather.gather_stride,
                         faults_.slot_of(source.gather_slot)};
      }
    }
    return region;
  }

  void run_regions(const Step& step) {
    BufferRef donated = donated_buffer(step);
    if (donated && is_long(step.regions.front().region, survey_.node(step.donor).device)) {
      donated.reset();
    }
    Buffers results;
    for (const int slot : step.results) {
      const bool takes_over = donated && slot == step.results.back();
      results.push_back(takes_over ? donated : allocate(survey_.node(slot).bytes()));
    }
    for (const PlannedRegion& planned : step.regions) {
      Region& region = bind(planned);
      for (const Store& store : planned.program->stores) {
        const auto result = std::ranges::find(step.results, planned.sources[store.access].slot);
        region.accesses[store.access].buffer = results[result - step.results.begin()].get();
      }
      run_whole_if(donated != nullptr, [&] { backend_.run(region); });
    }
    // Operands first: completing a consumer may free them.
    for (size_t index = 0; index < results.size(); ++index) {
      survey_.node(step.results[index]).complete(std::move(results[index]));
    }
  }

  void copy(const Step& step, const Shape& shape, Access from, Access to) {
    Region region{step.copy.get(), shape, 0, {std::move(from), std::move(to)}};
    Dims* const strides[] = {&region.accesses[0].strides, &region.accesses[1].strides};
    region.row_rank = merge_axes(region.shape, strides, shape.size());
    backend_.run(region);
  }

  BufferRef copy_of_first_input(const Step& step, const Node& node) {
    BufferRef result = allocate(node.bytes());
    copy(step, {node.size}, {node.operands[0].node->buffer.get(), 0, {1}}, {result.get(), 0, {1}});
    return result;
  }

  /// Whether storing straight to the destination could change what the region has yet to read.
  bool has_hazard(const Region& region, const Access& store, const Node& node) const {
    const Reach written = reach(region.shape, store.strides, store.offset);
    return std::ranges::any_of(region.accesses, [&](const Access& load) {
      if (&load == &store || load.buffer != store.buffer) return false;
      if (load.gather.extent != 0) return true;
      if (load.offset == store.offset && load.strides == store.strides) return false;
      const Reach read = reach(region.shape, load.strides, load.offset);
      const bool fits_one_binding = backend_.limits().fits_kernel(node.size, itemsize(node.dtype));
      return !fits_one_binding || (read.first <= written.last && written.first <= read.last);
    });
  }

  void run_update(const Step& step, Node& node) {
    BufferRef result = node.overwrites ? node.operands[0].node->buffer : donated_buffer(step);
    const bool in_place = result != nullptr;
    if (!in_place) result = copy_of_first_input(step, node);
    Region& region = bind(step.regions.front());
    Access& store = region.accesses[region.program->stores[0].access];
    store.buffer = result.get();
    if (has_hazard(region, store, node) || (in_place && is_long(region, node.device))) {
      const Access destination = store;
      const BufferRef staged = allocate(region.shape.product() * itemsize(node.dtype));
      store = {staged.get(), 0, dense_layout(region.shape).strides};
      backend_.run(region);
      run_whole_if(in_place, [&] { copy(step, region.shape, store, destination); });
    } else {
      run_whole_if(in_place, [&] { backend_.run(region); });
    }
    node.complete(std::move(result));
  }

  void run_kernel(const Step& step, Node& node) {
    boost::container::small_vector<Tensor, 3> inputs;
    for (const Operand& operand : node.operands) {
      inputs.push_back({operand.node->buffer.get(), operand.node->dtype, operand.layout});
    }
    Buffers outputs{nullptr};
    if (node.overwrites) {
      outputs[0] = node.operands[0].node->buffer;
    } else if (node.kernel->updates_first_input) {
      const bool read_as_another_input =
          std::ranges::count(inputs, inputs[0].buffer, &Tensor::buffer) > 1;
      if (!read_as_another_input) outputs[0] = donated_buffer(step);
      if (!outputs[0]) outputs[0] = copy_of_first_input(step, node);
    } else {
      outputs[0] = allocate(node.bytes());
    }
    for (const int64_t bytes : node.kernel->extra_output_bytes) outputs.push_back(allocate(bytes));
    const Primitive::Call call{backend_,
                               {inputs.data(), inputs.size()},
                               {outputs.data(), outputs.size()},
                               faults_.slot_of(step.slot)};
    const bool in_place = !inputs.empty() && outputs[0].get() == inputs[0].buffer;
    run_whole_if(in_place, [&] { node.kernel->run(call); });
    node.extra_outputs.assign(outputs.begin() + 1, outputs.end());
    node.complete(std::move(outputs[0]));
  }

  const Survey& survey_;
  Backend& backend_;
  Faults faults_;
};

}  // namespace

void run_plan(const Plan& plan, const Survey& survey, Backend& backend) {
  Runner runner(plan, survey, backend);
  try {
    for (const Step& step : plan.steps) {
      if (&step != plan.steps.data()) check_interrupt();
      runner.run(step);
    }
  } catch (const Interrupted&) {
    runner.finish();  // for the steps that did run
    throw;
  }
  runner.finish();
}

}  // namespace strida
