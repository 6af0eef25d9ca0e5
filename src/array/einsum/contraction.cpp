#include "array/einsum/contraction.hpp"

#include "array/arguments.hpp"
#include "strida/elementwise.hpp"
#include "strida/linalg.hpp"
#include "strida/manipulation.hpp"
#include "strida/reduction.hpp"

namespace strida {
namespace {

LabelSet set_of(const std::string& labels) {
  LabelSet set;
  for (const char label : labels) set.set(label);
  return set;
}

/// A view with one axis for each of `labels`. Axes that share a label give their diagonal, and a
/// label that the term lacks has extent 1.
Array arranged(const Term& term, const std::string& labels) {
  const Layout& layout = Handle::layout(term.array);
  const auto rank = static_cast<int>(labels.size());
  Layout view{Dims::filled(rank, 1), Dims::filled(rank, 0), layout.offset};
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] == 1) continue;
    const auto place = static_cast<int>(labels.find(term.labels[axis]));
    view.shape[place] = layout.shape[axis];
    view.strides[place] += layout.strides[axis];
  }
  return Handle::view(term.array, std::move(view));
}

/// The same elements with no label twice and no axis of extent 1, so that none broadcasts.
Term simplified(const Term& term) {
  std::string labels;
  for (int axis = 0; axis < term.array.ndim(); ++axis) {
    const char label = term.labels[axis];
    if (term.array.shape(axis) != 1 && labels.find(label) == std::string::npos) labels += label;
  }
  return {arranged(term, labels), labels};
}

/// Those of the term's labels that are in `wanted`, the one that strides furthest first.
std::string in_memory_order(const Term& term, const LabelSet& wanted) {
  std::string labels;
  for (const int64_t axis : axes_by_stride(Handle::layout(term.array).strides)) {
    if (wanted[term.labels[axis]]) labels += term.labels[axis];
  }
  return labels;
}

Term summed_down_to(const Term& term, const LabelSet& kept) {
  Dims axes;
  std::string labels;
  for (int axis = 0; axis < term.array.ndim(); ++axis) {
    if (kept[term.labels[axis]]) {
      labels += term.labels[axis];
    } else {
      axes.push_back(axis);
    }
  }
  if (axes.empty()) return term;
  return {sum(term.array, {.axis = axes, .dtype = term.array.dtype()}), labels};
}

/// The contraction of two terms, seen as [batch, rows, inner] times [batch, inner, columns]. Each
/// group of labels is in the order of memory, so that it merges into one axis if any order does.
class PairProduct {
 public:
  PairProduct(const Term& a, const Term& b, const LabelSet& kept, const LabelExtents& extents)
      : extents_(extents),
        left_(summed_down_to(a, kept | set_of(b.labels))),
        right_(summed_down_to(b, kept | set_of(a.labels))) {
    const LabelSet shared = set_of(a.labels) & set_of(b.labels);
    const Term& larger = left_.array.size() >= right_.array.size() ? left_ : right_;
    batch_ = in_memory_order(larger, shared & kept);
    inner_ = in_memory_order(larger, shared & ~kept);
    rows_ = in_memory_order(left_, ~shared);
    columns_ = in_memory_order(right_, ~shared);
  }

  Term result() const { return suits_matmul() ? by_matmul() : by_fused_sum(); }

 private:
  Shape shape_of(const std::string& labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(extents_[label]);
    return shape;
  }

  Shape matrices_shape(const std::string& down, const std::string& across) const {
    Shape shape = shape_of(batch_);
    shape.push_back(shape_of(down).product());
    shape.push_back(shape_of(across).product());
    return shape;
  }

  Array as_matrices(const Term& term, const std::string& down, const std::string& across) const {
    return reshape(arranged(term, batch_ + down + across), matrices_shape(down, across));
  }

  /// Whether BLAS can read the term where it lies.
  bool lies_as_matrices(const Term& term, const std::string& free) const {
    return is_contiguous(Handle::layout(arranged(term, batch_ + free + inner_))) ||
           is_contiguous(Handle::layout(arranged(term, batch_ + inner_ + free)));
  }

  /// A product with a vector reads each element once, so it never repays a copy.
  bool suits_matmul() const {
    if (inner_.empty() || (rows_.empty() && columns_.empty())) return false;
    if (columns_.empty()) return lies_as_matrices(left_, rows_);
    return !rows_.empty() || lies_as_matrices(right_, columns_);
  }

  Term by_matmul() const {
    const std::string labels = batch_ + rows_ + columns_;
    const Array product =
        matmul(as_matrices(left_, rows_, inner_), as_matrices(right_, inner_, columns_));
    return {reshape(product, shape_of(labels)), labels};
  }

  /// The product is never stored, and a narrow float is rounded only once.
  Term by_fused_sum() const {
    const DType dtype = left_.array.dtype();
    const DType wide = is_narrow_float(dtype) ? float32 : dtype;
    const std::string kept = batch_ + rows_ + columns_;
    const auto factor = [&](const Term& term) {
      return arranged({astype(term.array, wide, {.copy = false}), term.labels}, kept + inner_);
    };
    const Term total =
        summed_down_to({factor(left_) * factor(right_), kept + inner_}, set_of(kept));
    return {astype(total.array, dtype, {.copy = false}), kept};
  }

  const LabelExtents& extents_;
  Term left_, right_;
  std::string batch_, rows_, inner_, columns_;
};

}  // namespace

Array contract(std::string_view function, std::vector<Term> terms, const std::string& output) {
  std::vector<ArrayLike> operands;
  for (const Term& term : terms) {
    require_same_device(function, terms.front().array, term.array);
    operands.emplace_back(term.array);
  }
  const DType dtype = result_type(operands);

  LabelExtents extents;
  extents.fill(1);
  std::vector<LabelSet> label_sets;
  for (Term& term : terms) {
    term = simplified(term);
    term.array = astype(term.array, dtype, {.copy = false});
    for (int axis = 0; axis < term.array.ndim(); ++axis) {
      extents[term.labels[axis]] = term.array.shape(axis);
    }
    label_sets.push_back(set_of(term.labels));
  }
  for (const auto& [left, right, kept] : contraction_order(label_sets, set_of(output), extents)) {
    terms.push_back(PairProduct(terms[left], terms[right], kept, extents).result());
  }
  Array result = arranged(summed_down_to(terms.back(), set_of(output)), output);
  require_valid_shape(function, result.shape());
  return result;
}

}  // namespace strida
