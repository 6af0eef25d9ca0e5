#pragma once

#include <span>
#include <string>

#include "graph/node.hpp"

namespace strida {

/// Turns the roots, which share a device, into data. It does not wait for a GPU, and leaves an
/// index that was out of range in `Node::fault`.
void evaluate(std::span<const NodeRef> roots);

/// The same for those of these nodes that still exist and that no other thread is computing.
void evaluate_idle(std::span<const std::weak_ptr<Node>> nodes);

/// Evaluates a new node if the work pending behind it has outgrown the budget.
void enforce_budget(const NodeRef& node);

std::string describe_plan(std::span<const NodeRef> roots);

}  // namespace strida
