#include <bit>
#include <map>
#include <optional>
#include <tuple>

#include "array/einsum/contraction.hpp"

namespace strida {
namespace {

/// The full search takes 3^n steps, which up to here is under a millisecond.
constexpr size_t max_searched_terms = 8;
/// Storing an element and loading it again, in the multiplications of a matrix product.
constexpr double storage_cost = 16;

/// Counts the elements that labels span. A double does not overflow.
class Sizes {
 public:
  explicit Sizes(const LabelExtents& extents) {
    for (int label = 0; label < label_count; ++label) {
      if (extents[label] != 1) extents_.emplace_back(label, static_cast<double>(extents[label]));
    }
  }

  double of(const LabelSet& labels) const {
    double size = 1;
    for (const auto& [label, extent] : extents_) size *= labels[label] ? extent : 1;
    return size;
  }

 private:
  std::vector<std::pair<int, double>> extents_;
};

/// Finds the cheapest way to contract each subset of the terms, from the small ones up.
class FullSearch {
 public:
  FullSearch(const std::vector<LabelSet>& terms, const LabelSet& output, const Sizes& sizes)
      : term_count_(static_cast<int>(terms.size())), subsets_(size_t{1} << terms.size()) {
    std::vector<LabelSet> labels(subsets_.size());
    for (Subset subset = 1; subset <= everything(); ++subset) {
      labels[subset] = labels[subset & (subset - 1)] | terms[std::countr_zero(subset)];
    }
    for (Subset subset = 1; subset <= everything(); ++subset) {
      subsets_[subset].kept = labels[subset] & (output | labels[everything() ^ subset]);
      choose_halves(subset, sizes);
    }
  }

  std::vector<Pairing> pairings() const {
    std::vector<Pairing> order;
    append(everything(), order);
    return order;
  }

 private:
  using Subset = unsigned;  ///< A bit for each term.
  struct Best {
    LabelSet kept;
    double cost = 0;
    Subset half = 0;
  };

  Subset everything() const { return (1U << term_count_) - 1; }

  void choose_halves(Subset subset, const Sizes& sizes) {
    Best& best = subsets_[subset];
    const double storing = storage_cost * sizes.of(best.kept);
    for (Subset half = (subset - 1) & subset; half > (subset ^ half); half = (half - 1) & subset) {
      const Best& left = subsets_[subset ^ half];
      const Best& right = subsets_[half];
      const double cost = left.cost + right.cost + sizes.of(left.kept | right.kept) + storing;
      if (best.half == 0 || cost < best.cost) best = {best.kept, cost, half};
    }
  }

  /// Gives the number of the term that the subset becomes.
  int append(Subset subset, std::vector<Pairing>& order) const {
    if (std::has_single_bit(subset)) return std::countr_zero(subset);
    const Best& best = subsets_[subset];
    const int left = append(subset ^ best.half, order);
    const int right = append(best.half, order);
    order.push_back({left, right, best.kept});
    return term_count_ + static_cast<int>(order.size()) - 1;
  }

  int term_count_;
  std::vector<Best> subsets_;
};

/// Of the pairs that share a label, or else of all, the one whose result frees the most memory, and
/// on a tie the one with the fewest multiplications.
Pairing greediest(const std::map<int, LabelSet>& terms, const LabelSet& output,
                  const Sizes& sizes) {
  LabelSet once, twice, thrice;  // the labels that at least so many terms have
  for (const auto& [number, labels] : terms) {
    thrice |= twice & labels;
    twice |= once & labels;
    once |= labels;
  }
  std::optional<std::tuple<bool, double, double>> best_score;
  Pairing best{};
  for (auto left = terms.begin(); left != terms.end(); ++left) {
    for (auto right = std::next(left); right != terms.end(); ++right) {
      const LabelSet& a = left->second;
      const LabelSet& b = right->second;
      const LabelSet kept = ((a | b) & (output | thrice)) | ((a ^ b) & twice);
      const std::tuple score((a & b).any(), sizes.of(a) + sizes.of(b) - sizes.of(kept),
                             -sizes.of(a | b));
      if (best_score && !(score > *best_score)) continue;
      best_score = score;
      best = {left->first, right->first, kept};
    }
  }
  return best;
}

std::vector<Pairing> greedy_order(const std::vector<LabelSet>& terms, const LabelSet& output,
                                  const Sizes& sizes) {
  std::map<int, LabelSet> left_over;
  int next_number = 0;
  for (const LabelSet& labels : terms) left_over[next_number++] = labels;
  std::vector<Pairing> order;
  while (left_over.size() > 1) {
    const Pairing& pairing = order.emplace_back(greediest(left_over, output, sizes));
    left_over.erase(pairing.left);
    left_over.erase(pairing.right);
    left_over[next_number++] = pairing.kept;
  }
  return order;
}

}  // namespace

std::vector<Pairing> contraction_order(const std::vector<LabelSet>& terms, const LabelSet& output,
                                       const LabelExtents& extents) {
  const Sizes sizes(extents);
  return terms.size() <= max_searched_terms ? FullSearch(terms, output, sizes).pairings()
                                            : greedy_order(terms, output, sizes);
}

}  // namespace strida
