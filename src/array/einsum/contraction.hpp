#pragma once

#include <array>
#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "strida/array.hpp"

// Sums of products over labelled axes. A label is any ASCII character, printable or not.

namespace strida {

inline constexpr int label_count = 128;
using LabelSet = std::bitset<label_count>;
using LabelExtents = std::array<int64_t, label_count>;

/// An array with a label for each axis.
struct Term {
  Array array;
  std::string labels;
};

/// The product of the terms, summed over every label that `output` lacks. Axes that share a label
/// have one extent, or 1.
Array contract(std::string_view function, std::vector<Term> terms, const std::string& output);

/// Two terms become one, which keeps these labels and takes the next free number.
struct Pairing {
  int left, right;
  LabelSet kept;
};

/// The pairings that reduce terms with these labels to one: the cheapest for a few terms, and a
/// greedy choice for more.
std::vector<Pairing> contraction_order(const std::vector<LabelSet>& terms, const LabelSet& output,
                                       const LabelExtents& extents);

}  // namespace strida
