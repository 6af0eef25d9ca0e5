#include "io/element_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "core/dtype.hpp"
#include "strida/limits.hpp"

namespace strida::io {
namespace {

// NumPy's default print options.
constexpr int max_fraction_digits = 8;
constexpr double smallest_positional = 1e-4;
constexpr double widest_positional_ratio = 1e3;
constexpr double positional_limit_narrow = 1e3;
constexpr double positional_limit_float32 = 1e6;
constexpr double positional_limit_in_array = 1e8;
constexpr double positional_limit_alone = 1e16;

/// "-1.25e+07" is {"-1", "25", "+07"}.
struct Digits {
  std::string whole, fraction, exponent;

  std::string joined() const {
    return whole + (fraction.empty() ? "" : ".") + fraction + (exponent.empty() ? "" : "e") +
           exponent;
  }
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

double read_back(const Digits& digits) {
  const std::string text = digits.joined();
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// The fewest digits that read back as the same element of `dtype`.
Digits unique_digits(double value, DType dtype, std::chars_format notation) {
  if (dtype == float64) return digits_of(value, notation);
  if (dtype == float32) return digits_of(static_cast<float>(value), notation);
  // More numbers round to a power of two from above than from below.
  const double a_little_more = value * (1 + finfo(dtype).eps / 8);
  for (int precision = 0;; ++precision) {
    for (const double candidate : {value, a_little_more}) {
      Digits digits = digits_of(candidate, notation, precision);
      if (to_bits(read_back(digits), dtype) == to_bits(value, dtype)) return digits;
    }
  }
}

Digits short_digits(double value, DType dtype, std::chars_format notation) {
  Digits digits = unique_digits(value, dtype, notation);
  if (digits.fraction.size() <= max_fraction_digits) return digits;
  digits = digits_of(value, notation, max_fraction_digits);
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

std::string special_text(double value) {
  return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
}

/// From here on, floats are shown with an exponent.
double positional_limit(DType dtype, double for_float64) {
  if (is_narrow_float(dtype)) return positional_limit_narrow;
  return dtype == float32 ? positional_limit_float32 : for_float64;
}

std::chars_format notation_for(std::span<const Scalar> elements, DType dtype) {
  double smallest = std::numeric_limits<double>::infinity(), largest = 0;
  for (const Scalar element : elements) {
    const double magnitude = std::abs(element.as<double>());
    if (!std::isfinite(magnitude) || magnitude == 0) continue;
    smallest = std::min(smallest, magnitude);
    largest = std::max(largest, magnitude);
  }
  const auto rounded = [dtype](double x) {
    return from_bits(to_bits(x, dtype), dtype).as<double>();
  };
  const bool positional = largest < positional_limit(dtype, positional_limit_in_array) &&
                          smallest >= rounded(smallest_positional) &&
                          rounded(largest / smallest) <= widest_positional_ratio;
  return positional ? std::chars_format::fixed : std::chars_format::scientific;
}

/// Gives all the floats of an array the same room after the point, so that the points line up.
class FloatStyle {
 public:
  FloatStyle(std::span<const Scalar> elements, DType dtype)
      : dtype_(dtype), notation_(notation_for(elements, dtype)) {
    for (const Scalar element : elements) {
      if (!std::isfinite(element.as<double>())) continue;
      const Digits digits = short_digits(element.as<double>(), dtype_, notation_);
      fraction_width_ = std::max(fraction_width_, digits.fraction.size());
      exponent_width_ = std::max(exponent_width_, digits.exponent.size());
    }
  }

  std::string operator()(Scalar element) const {
    const double value = element.as<double>();
    if (!std::isfinite(value)) return special_text(value);
    Digits digits = short_digits(value, dtype_, notation_);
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
  DType dtype_;
  std::chars_format notation_;
  size_t fraction_width_ = 0;
  size_t exponent_width_ = 0;
};

/// A float outside an array, with no point if it is whole.
std::string bare_text(double value, DType dtype) {
  if (!std::isfinite(value)) return special_text(value);
  const double magnitude = std::abs(value);
  const double limit = positional_limit(dtype, positional_limit_alone);
  const bool positional = magnitude == 0 || (magnitude >= smallest_positional && magnitude < limit);
  const auto notation = positional ? std::chars_format::fixed : std::chars_format::scientific;
  return unique_digits(value, dtype, notation).joined();
}

std::string float_text(double value, DType dtype) {
  const std::string text = bare_text(value, dtype);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string with_sign(const std::string& number) {
  return number.starts_with('-') ? number : '+' + number;
}

std::string complex_text(Scalar element, DType part) {
  const std::string real = bare_text(element.as<double>(), part);
  const std::string imaginary = bare_text(element.imaginary(), part) + 'j';
  return real == "0" ? imaginary : '(' + real + with_sign(imaginary) + ')';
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

/// The real and the imaginary parts each have a style of their own.
std::vector<std::string> aligned_complex_text(std::span<const Scalar> elements, DType part) {
  std::vector<Scalar> imaginary_parts;
  for (const Scalar element : elements) imaginary_parts.emplace_back(element.imaginary());
  const FloatStyle style(imaginary_parts, part);
  std::vector<std::string> endings =
      right_aligned(imaginary_parts, [&style](Scalar number) { return with_sign(style(number)); });
  std::vector<std::string> words = right_aligned(elements, FloatStyle(elements, part));
  for (size_t i = 0; i < words.size(); ++i) {
    words[i] += endings[i].insert(endings[i].find_last_not_of(' ') + 1, "j");
  }
  return words;
}

}  // namespace

std::string scalar_text(Scalar element, DType dtype) {
  if (dtype == bool_) return element.as<bool>() ? "True" : "False";
  if (is_complex(dtype)) return complex_text(element, part_dtype(dtype));
  if (is_floating(dtype)) return float_text(element.as<double>(), dtype);
  return dtype == uint64 ? std::to_string(element.as<uint64_t>())
                         : std::to_string(element.as<int64_t>());
}

std::vector<std::string> aligned_text(std::span<const Scalar> elements, DType dtype) {
  if (is_complex(dtype)) return aligned_complex_text(elements, part_dtype(dtype));
  if (is_floating(dtype)) return right_aligned(elements, FloatStyle(elements, dtype));
  const size_t least_width = dtype == bool_ ? scalar_text(false, bool_).size() : 0;
  return right_aligned(
      elements, [dtype](Scalar element) { return scalar_text(element, dtype); }, least_width);
}

}  // namespace strida::io
