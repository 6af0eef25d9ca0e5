// Lays arrays out as text, as NumPy does.

#include <ostream>

#include "core/dtype.hpp"
#include "io/element_text.hpp"
#include "strida/array.hpp"
#include "strida/manipulation.hpp"

namespace strida {
namespace {

// NumPy's default print options.
constexpr int64_t largest_shown_in_full = 1000;
constexpr int64_t edge_items = 3;
constexpr int line_width = 75;

bool is_summarised(const Array& x) { return x.size() > largest_shown_in_full; }

/// The ends of each long axis from `axis` on, joined on the device.
Array corners(const Array& x, int axis) {
  if (axis == x.ndim()) return x;
  if (x.shape()[axis] <= 2 * edge_items) return corners(x, axis + 1);
  std::vector<Index> indices(axis + 1, Slice{});
  indices.back() = Slice{.stop = edge_items};
  const Array head = corners(x.get(indices), axis + 1);
  indices.back() = Slice{.start = -edge_items};
  return concat({head, corners(x.get(indices), axis + 1)}, {.axis = axis});
}

std::vector<Scalar> elements_of(const Array& x) {
  std::vector<std::byte> bytes(x.nbytes());
  x.copy_to(bytes.data());
  std::vector<Scalar> elements;
  const int width = itemsize(x.dtype());
  for (size_t offset = 0; offset < bytes.size(); offset += width) {
    elements.push_back(read_element(&bytes[offset], x.dtype()));
  }
  return elements;
}

int last_line_length(const std::string& text) {
  return static_cast<int>(text.size() - (text.rfind('\n') + 1));
}

/// Appends the nested brackets of an array that has axes and elements.
class BracketWriter {
 public:
  /// `comma` follows each item but the last, and `width` bounds the lines.
  BracketWriter(const Array& x, std::string& text, std::string_view comma, int width)
      : shape_(x.shape()),
        summarised_(is_summarised(x)),
        words_(io::aligned_text(elements_of(summarised_ ? corners(x, 0) : x), x.dtype())),
        text_(text),
        comma_(comma),
        indent_(static_cast<int>(text.size()) + 1),
        width_(width) {}

  void write(int axis = 0) {
    const bool has_gap = summarised_ && shape_[axis] > 2 * edge_items;
    const int64_t item_count = has_gap ? 2 * edge_items + 1 : shape_[axis];
    const bool innermost = axis == shape_.size() - 1;
    text_ += '[';
    for (int64_t item = 0; item < item_count; ++item) {
      const bool is_gap = has_gap && item == edge_items;
      if (innermost) {
        write_word(is_gap ? std::string_view("...") : words_[next_word_++], axis, item == 0);
        continue;
      }
      if (item > 0) {
        text_ += comma_;
        break_line(axis, shape_.size() - axis - 1);
      }
      if (is_gap) {
        text_ += "...";
      } else {
        write(axis + 1);
      }
    }
    text_ += ']';
  }

 private:
  void write_word(std::string_view word, int axis, bool first) {
    if (!first) {
      text_.append(comma_).push_back(' ');
      // Each open bracket keeps a column for its partner.
      if (last_line_length(text_) + std::ssize(word) > width_ - shape_.size()) break_line(axis, 1);
    }
    text_ += word;
  }

  void break_line(int axis, int newlines) {
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_.append(newlines, '\n').append(indent_ + axis, ' ');
  }

  const Shape& shape_;
  bool summarised_;
  std::vector<std::string> words_;
  size_t next_word_ = 0;
  std::string& text_;
  std::string_view comma_;
  int indent_;
  int width_;
};

/// What the elements do not show, as keyword arguments.
std::string keywords(const Array& x) {
  std::string text;
  const auto add = [&text](const std::string& keyword) {
    text += (text.empty() ? "" : ", ") + keyword;
  };
  const bool is_empty = x.size() == 0;
  const bool dtype_is_implied =
      x.dtype() == bool_ || x.dtype() == int64 || x.dtype() == float64 || x.dtype() == complex128;
  if (is_summarised(x) || (is_empty && x.ndim() > 1)) add("shape=" + to_string(x.shape()));
  if (is_empty || !dtype_is_implied) add("dtype=" + std::string(to_string(x.dtype())));
  if (x.device() != Device()) add("device='" + to_string(x.device()) + "'");
  return text;
}

}  // namespace

std::string to_string(const Array& x) {
  if (x.size() == 0) return "[]";
  if (x.ndim() == 0) return io::scalar_text(x.item(), x.dtype());
  std::string text;
  BracketWriter(x, text, "", line_width).write();
  return text;
}

std::string repr(const Array& x) {
  constexpr std::string_view opening = "Array(";
  std::string text(opening);
  if (x.size() == 0) {
    text += "[]";
  } else if (x.ndim() == 0) {
    text += is_inexact(x.dtype()) ? io::aligned_text(elements_of(x), x.dtype())[0] : to_string(x);
  } else {
    BracketWriter(x, text, ",", line_width - 1).write();
  }
  const std::string closing = keywords(x) + ')';
  if (closing.size() == 1) return text + closing;
  text += ',';
  const bool fits_line = last_line_length(text) + 1 + std::ssize(closing) <= line_width;
  return text + (fits_line ? " " : '\n' + std::string(opening.size(), ' ')) + closing;
}

std::ostream& operator<<(std::ostream& stream, const Array& x) { return stream << to_string(x); }

}  // namespace strida
