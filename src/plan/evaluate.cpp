#include "plan/evaluate.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "core/bounded_cache.hpp"
#include "core/interruption.hpp"
#include "core/settings.hpp"
#include "plan/devices.hpp"
#include "plan/plan.hpp"
#include "strida/evaluation.hpp"

namespace strida {
namespace {

constexpr size_t cached_plans = 1024;
constexpr size_t largest_cached_key = 256 << 10;
constexpr size_t idle_nodes_in_a_plan = 64;
constexpr int64_t node_budget = 384;
constexpr int64_t byte_budget = int64_t{256} << 20;
constexpr std::chrono::milliseconds interrupt_check_period{20};

std::atomic<bool> fusion_enabled = environment("STRIDA_FUSE") != "0";

/// An evaluation claims its pending nodes under the lock, and then runs without it. Another that
/// meets a claimed node waits, so a shared node runs once while unrelated work runs side by side.
struct Evaluations {
  std::mutex mutex;
  std::condition_variable finished;
  std::vector<uint64_t> running;
  uint64_t last_ticket = 0;
  BoundedCache<const Plan> plans{cached_plans};

  /// The survey is reused, so that evaluating allocates nothing.
  Survey& survey(std::span<const NodeRef> roots, std::unique_lock<std::mutex>& lock) {
    thread_local Survey reused;
    Survey& result = reused;
    while (!result.collect(roots, ++last_ticket, running)) {
      finished.wait_for(lock, interrupt_check_period);
      check_interrupt();
    }
    return result;
  }
};

Evaluations& evaluations() {
  static auto& instance = *new Evaluations;  // never destroyed: arrays may outlive `main`
  return instance;
}

class Claim {
 public:
  /// Releases the lock.
  Claim(const Survey& survey, std::unique_lock<std::mutex>& lock)
      : ticket_(evaluations().last_ticket) {
    for (const Survey::Entry& entry : survey.entries) {
      if (entry.node->kind != Node::Kind::data) entry.node->claimed_by = ticket_;
    }
    evaluations().running.push_back(ticket_);
    lock.unlock();
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    Evaluations& all = evaluations();
    const std::lock_guard lock(all.mutex);
    std::erase(all.running, ticket_);
    all.finished.notify_all();
  }

 private:
  uint64_t ticket_;
};

std::shared_ptr<const Plan> plan_for(Survey& survey, Backend& backend) {
  const bool fuse = fusion_enabled;
  survey.write_key(fuse);
  const auto make = [&] { return std::make_shared<const Plan>(make_plan(survey, backend, fuse)); };
  return survey.key.size() > largest_cached_key
             ? make()
             : evaluations().plans.find_or_make(survey.key, make);
}

void run(Survey& survey, std::unique_lock<std::mutex>& lock) {
  const auto is_data = [](const Survey::Entry& entry) {
    return entry.node->kind == Node::Kind::data;
  };
  if (std::ranges::all_of(survey.entries, is_data)) return;
  const Claim claim(survey, lock);
  Backend& backend = backend_of(survey.node(0).device);
  const auto plan = plan_for(survey, backend);
  // A handle may be a temporary that is about to go, so a value is stored only when it is wanted
  // again.
  for (const int slot : plan->dropped_slots) survey.node(slot).computed_and_dropped = true;
  run_plan(*plan, survey, backend);
}

/// Counts exactly what the node's own figures only bound.
void run_if_over_budget(const NodeRef& node, int64_t allowed_nodes, int64_t allowed_bytes) {
  std::unique_lock lock(evaluations().mutex);
  Survey& survey = evaluations().survey({&node, 1}, lock);
  int64_t nodes = 0;
  int64_t bytes = 0;
  int64_t orphaned_bytes = 0;  // kept alive by nothing but this pending work
  for (const Survey::Entry& entry : survey.entries) {
    if (entry.node->kind != Node::Kind::data) {
      ++nodes;
    } else {
      bytes += entry.node->bytes();
      orphaned_bytes += entry.is_held ? 0 : entry.node->bytes();
    }
  }
  if (nodes > allowed_nodes || orphaned_bytes > allowed_bytes) {
    run(survey, lock);
  } else {
    node->pending_nodes = nodes;
    node->held_bytes = bytes;
  }
}

}  // namespace

void set_fusion(bool enabled) { fusion_enabled = enabled; }

void evaluate(std::span<const NodeRef> roots) {
  supervised([&] {
    std::unique_lock lock(evaluations().mutex);
    run(evaluations().survey(roots, lock), lock);
  });
}

void evaluate_idle(std::span<const std::weak_ptr<Node>> nodes) {
  Evaluations& all = evaluations();
  for (size_t first = 0; first < nodes.size(); first += idle_nodes_in_a_plan) {
    std::vector<NodeRef> roots;
    std::unique_lock lock(all.mutex);
    for (const auto& weak :
         nodes.subspan(first, std::min(idle_nodes_in_a_plan, nodes.size() - first))) {
      // A running plan counts on no new reference to its nodes, so this one ends under the lock.
      NodeRef node = weak.lock();
      if (node && std::ranges::find(all.running, node->claimed_by) == all.running.end()) {
        roots.push_back(std::move(node));
      }
    }
    run(all.survey(roots, lock), lock);
  }
}

void enforce_budget(const NodeRef& node) {
  // An expansion is a poor place to stop, as the reduction that follows would not have stored it.
  const int64_t slack = node->is_expansion() ? 2 : 1;
  const int64_t allowed_nodes = slack * node_budget;
  const int64_t allowed_bytes = slack * std::max(byte_budget, 2 * node->bytes());
  if (node->pending_nodes <= 2 * allowed_nodes && node->held_bytes <= allowed_bytes) return;
  supervised([&] { run_if_over_budget(node, allowed_nodes, allowed_bytes); });
}

std::string describe_plan(std::span<const NodeRef> roots) {
  std::unique_lock lock(evaluations().mutex);
  Survey& survey = evaluations().survey(roots, lock);
  const Claim claim(survey, lock);
  return describe(*plan_for(survey, backend_of(survey.node(0).device)), survey);
}

}  // namespace strida
