#include "io/element_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

namespace strida::io {
namespace {

// NumPy's default print options.
constexpr int max_fraction_digits = 8;
constexpr double smallest_positional = 1e-4;
constexpr double widest_positional_ratio = 1e3;
constexpr double positional_limit_float32 = 1e6;
constexpr double positional_limit_in_array = 1e8;
constexpr double positional_limit_alone = 1e16;

/// "-1.25e+07" is {"-1", "25", "+07"}.
struct Digits {
  std::string whole, fraction, exponent;
};

/// With no `precision`, the fewest digits that read back as the same value.
template <class Float>
Digits digits_of(Float value, std::chars_format notation, std::optional<int> precision = {}) {
  char characters[64];
  char* const limit = std::end(characters);
  const std::to_chars_result written =
      precision ? std::to_chars(characters, limit, value, notation, *precision)
                : std::to_chars(characters, limit, value, notation);
  std::string_view rest(characters, written.ptr);
  const auto cut_after = [&rest](char mark) {
    const size_t position = rest.find(mark);
    if (position == std::string_view::npos) return std::string();
    std::string tail(rest.substr(position + 1));
    rest = rest.substr(0, position);
    return tail;
  };
  Digits digits;
  digits.exponent = cut_after('e');
  digits.fraction = cut_after('.');
  digits.whole = rest;
  return digits;
}

template <class Float>
Digits short_digits(Float value, std::chars_format notation) {
  Digits digits = digits_of(value, notation);
  if (digits.fraction.size() <= max_fraction_digits) return digits;
  digits = digits_of(value, notation, max_fraction_digits);
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

std::string special_text(double value) {
  return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
}

template <class Float>
std::chars_format notation_for(std::span<const Scalar> elements) {
  Float smallest = std::numeric_limits<Float>::infinity(), largest = 0;
  for (const Scalar element : elements) {
    const Float magnitude = std::abs(element.as<Float>());
    if (!std::isfinite(magnitude) || magnitude == 0) continue;
    smallest = std::min(smallest, magnitude);
    largest = std::max(largest, magnitude);
  }
  const double limit =
      std::same_as<Float, float> ? positional_limit_float32 : positional_limit_in_array;
  const bool positional = largest < limit && smallest >= static_cast<Float>(smallest_positional) &&
                          largest / smallest <= widest_positional_ratio;
  return positional ? std::chars_format::fixed : std::chars_format::scientific;
}

/// Gives all the floats of an array the same room after the point, so that the points line up.
template <class Float>
class FloatStyle {
 public:
  explicit FloatStyle(std::span<const Scalar> elements) : notation_(notation_for<Float>(elements)) {
    for (const Scalar element : elements) {
      if (!std::isfinite(element.as<Float>())) continue;
      const Digits digits = short_digits(element.as<Float>(), notation_);
      fraction_width_ = std::max(fraction_width_, digits.fraction.size());
      exponent_width_ = std::max(exponent_width_, digits.exponent.size());
    }
  }

  std::string operator()(Scalar element) const {
    const Float value = element.as<Float>();
    if (!std::isfinite(value)) return special_text(value);
    Digits digits = short_digits(value, notation_);
    if (notation_ == std::chars_format::fixed) {
      digits.fraction.resize(fraction_width_, ' ');
      return digits.whole + '.' + digits.fraction;
    }
    if (digits.fraction.size() < fraction_width_) {
      digits = digits_of(value, notation_, static_cast<int>(fraction_width_));
    }
    digits.exponent.insert(1, exponent_width_ - digits.exponent.size(), '0');
    return digits.whole + '.' + digits.fraction + 'e' + digits.exponent;
  }

 private:
  std::chars_format notation_;
  size_t fraction_width_ = 0;
  size_t exponent_width_ = 0;
};

template <class Float>
std::string float_text(Float value) {
  if (!std::isfinite(value)) return special_text(value);
  const double magnitude = std::abs(value);
  const double limit =
      std::same_as<Float, float> ? positional_limit_float32 : positional_limit_alone;
  if (magnitude == 0 || (magnitude >= smallest_positional && magnitude < limit)) {
    const Digits digits = digits_of(value, std::chars_format::fixed);
    return digits.whole + '.' + (digits.fraction.empty() ? "0" : digits.fraction);
  }
  const Digits digits = digits_of(value, std::chars_format::scientific);
  return digits.whole + (digits.fraction.empty() ? "" : ".") + digits.fraction + 'e' +
         digits.exponent;
}

template <class Style>
std::vector<std::string> right_aligned(std::span<const Scalar> elements, const Style& style,
                                       size_t width = 0) {
  std::vector<std::string> words;
  for (const Scalar element : elements) {
    words.push_back(style(element));
    width = std::max(width, words.back().size());
  }
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

}  // namespace

std::string scalar_text(Scalar element, DType dtype) {
  if (dtype == bool_) return element.as<bool>() ? "True" : "False";
  if (dtype == float32) return float_text(element.as<float>());
  if (dtype == float64) return float_text(element.as<double>());
  return dtype == uint64 ? std::to_string(element.as<uint64_t>())
                         : std::to_string(element.as<int64_t>());
}

std::vector<std::string> aligned_text(std::span<const Scalar> elements, DType dtype) {
  if (dtype == float32) return right_aligned(elements, FloatStyle<float>(elements));
  if (dtype == float64) return right_aligned(elements, FloatStyle<double>(elements));
  const size_t least_width = dtype == bool_ ? scalar_text(false, bool_).size() : 0;
  return right_aligned(
      elements, [dtype](Scalar element) { return scalar_text(element, dtype); }, least_width);
}

}  // namespace strida::io
