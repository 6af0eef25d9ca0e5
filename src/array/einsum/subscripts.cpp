// `einsum`: from its subscripts to labelled terms.

#include <algorithm>
#include <map>

#include "array/einsum/contraction.hpp"
#include "core/error.hpp"
#include "strida/products.hpp"

namespace strida {
namespace {

constexpr std::string_view dots = "...";
constexpr std::string_view arrow = "->";

bool is_letter(char label) {
  return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z');
}

/// The axes under an ellipsis are numbered from its end, since that is how they broadcast.
std::string ellipsis_labels(int rank) {
  static_assert(max_rank < 'A');
  std::string labels;
  while (rank > 0) labels += static_cast<char>(--rank);
  return labels;
}

/// One operand's subscripts, or the output's.
struct Subscripts {
  explicit Subscripts(const std::string& written) : letters(written), ellipsis(written.find(dots)) {
    if (has_ellipsis()) letters.erase(ellipsis, dots.size());
    if (!std::ranges::all_of(letters, is_letter)) {
      fail<ValueError>("einsum: expected letters and at most one '...', got '{}'", written);
    }
  }

  bool has_ellipsis() const { return ellipsis != std::string::npos; }
  std::string labels(int ellipsis_rank) const {
    if (!has_ellipsis()) return letters;
    return std::string(letters).insert(ellipsis, ellipsis_labels(ellipsis_rank));
  }

  std::string letters;
  size_t ellipsis;
};

std::vector<Term> labelled(const std::string& inputs, const std::vector<Array>& operands) {
  const auto expected = std::ranges::count(inputs, ',') + 1;
  if (expected != std::ssize(operands)) {
    fail<ValueError>("einsum: expected {} operands for '{}', got {}", expected, inputs,
                     operands.size());
  }
  std::vector<Term> terms;
  size_t start = 0;
  for (const Array& x : operands) {
    const std::string written = inputs.substr(start, inputs.find(',', start) - start);
    start += written.size() + 1;
    const Subscripts subscripts(written);
    const auto unnamed = static_cast<int>(x.ndim() - std::ssize(subscripts.letters));
    if (unnamed < 0 || (unnamed > 0 && !subscripts.has_ellipsis())) {
      fail<ValueError>("einsum: expected a subscript for each axis of shape {}, got '{}'",
                       to_string(x.shape()), written);
    }
    terms.push_back({x, subscripts.labels(unnamed)});
  }
  return terms;
}

/// An extent of 1 broadcasts between operands, but not along a diagonal.
void require_matching_extents(const std::vector<Term>& terms) {
  std::map<char, int64_t> extents;
  for (const auto& [array, labels] : terms) {
    for (int axis = 0; axis < array.ndim(); ++axis) {
      const char label = labels[axis];
      const int64_t extent = array.shape(axis);
      const int64_t in_operand = array.shape(static_cast<int>(labels.find(label)));
      const int64_t expected = in_operand != extent ? in_operand
                               : extent == 1        ? 1
                                                    : extents.emplace(label, extent).first->second;
      if (extent != expected) {
        fail<ValueError>("einsum: expected one extent for '{}', got {} and {}",
                         is_letter(label) ? std::string(1, label) : std::string(dots), expected,
                         extent);
      }
    }
  }
}

std::string implicit_output(const std::string& inputs) {
  std::string letters = inputs;
  std::erase_if(letters, [&](char label) {
    return !is_letter(label) || std::ranges::count(inputs, label) > 1;
  });
  std::ranges::sort(letters);
  return std::string(dots) + letters;
}

std::string output_labels(const std::string& written, const std::vector<Term>& terms) {
  std::string known;
  int ellipsis_rank = 0;
  for (const Term& term : terms) known += term.labels;
  for (const char label : known) {
    if (!is_letter(label)) ellipsis_rank = std::max(ellipsis_rank, label + 1);
  }
  const Subscripts output(written);
  if (ellipsis_rank > 0 && !output.has_ellipsis()) {
    fail<ValueError>("einsum: expected '...' in the output, as in the inputs, got '{}'", written);
  }
  for (const char label : output.letters) {
    if (std::ranges::count(output.letters, label) > 1 || known.find(label) == std::string::npos) {
      fail<ValueError>("einsum: expected distinct letters of the inputs in the output, got '{}'",
                       written);
    }
  }
  return output.labels(ellipsis_rank);
}

}  // namespace

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
  std::string written(subscripts);
  std::erase(written, ' ');
  const size_t arrow_place = written.find(arrow);
  const std::string inputs = written.substr(0, arrow_place);
  const std::vector<Term> terms = labelled(inputs, operands);
  require_matching_extents(terms);
  const std::string output = arrow_place == std::string::npos
                                 ? implicit_output(inputs)
                                 : written.substr(arrow_place + arrow.size());
  return contract("einsum", terms, output_labels(output, terms));
}

}  // namespace strida
