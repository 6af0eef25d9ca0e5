#include "io/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <climits>
#include <set>

#include "core/error.hpp"
#include "core/layout.hpp"

// A file starts with the magic string, two bytes of version, the little-endian length of what
// follows, and a Python literal such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3),
// }.

namespace strida::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr int64_t version_end = magic.size() + 2;
constexpr int newest_version = 3;
constexpr int64_t data_alignment = 64;
constexpr int64_t longest_literal = 1 << 20;
constexpr size_t longest_quote = 40;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// "f4", "u1".
std::string type_code(DType dtype) {
  const char kind = dtype == bool_             ? 'b'
                    : is_floating(dtype)       ? 'f'
                    : is_signed_integer(dtype) ? 'i'
                                               : 'u';
  return kind + std::to_string(itemsize(dtype));
}

class LiteralParser {
 public:
  LiteralParser(std::string_view literal, const std::string& path) : rest_(literal), path_(path) {}

  NpyHeader parse() {
    std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      if (missing.erase(key) == 0) reject("each of descr, fortran_order and shape once", key);
      expect(":");
      if (key == "descr") parse_dtype();
      if (key == "fortran_order") parse_order();
      if (key == "shape") parse_shape();
      if (!accept(",") && !rest_.starts_with('}')) reject("a comma", rest_);
    }
    if (!missing.empty()) reject(text("the key {}", *missing.begin()), "}");
    return header_;
  }

 private:
  [[noreturn]] void reject(std::string_view expected, std::string_view found) const {
    fail<ValueError>("load: '{}': expected {} in the header, got \"{}\"", path_, expected,
                     found.substr(0, longest_quote));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(token, rest_);
  }

  std::string_view quoted() {
    const size_t length = accept("'")    ? rest_.find('\'')
                          : accept("\"") ? rest_.find('"')
                                         : std::string_view::npos;
    if (length == std::string_view::npos) reject("a string", rest_);
    const std::string_view contents = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return contents;
  }

  void parse_dtype() {
    if (accept("[")) reject("a plain dtype", "a structured dtype");
    const std::string_view description = quoted();
    const std::string_view code =
        description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
    if (code.starts_with('O')) reject("a dtype of numbers", "an object array");
    const DType* found = std::ranges::find(all_dtypes, code, type_code);
    if (found == std::end(all_dtypes))
      reject("bool, an integer dtype, float32 or float64", description);
    header_.dtype = *found;
    header_.swapped = description.starts_with(native_order == '<' ? '>' : '<');
  }

  void parse_order() {
    header_.fortran_order = accept("True");
    if (!header_.fortran_order && !accept("False")) reject("True or False", rest_);
  }

  void parse_shape() {
    expect("(");
    while (!accept(")")) {
      if (header_.shape.size() == max_rank) reject(text("at most {} axes", max_rank), rest_);
      header_.shape.push_back(extent());
      accept("L");  // as Python 2 wrote integers
      if (!accept(",") && !rest_.starts_with(')')) reject("a comma", rest_);
    }
  }

  int64_t extent() {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) reject("an extent", rest_);
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  std::string_view rest_;
  const std::string& path_;
  NpyHeader header_;
};

std::string read_bytes(const InputFile& file, int64_t offset, int64_t count) {
  std::string bytes(count, '\0');
  file.read(offset, bytes.data(), count);
  return bytes;
}

int read_version(const InputFile& file) {
  const std::string start = read_bytes(file, 0, std::min(version_end, file.size()));
  if (std::ssize(start) < version_end || !start.starts_with(magic)) {
    fail<ValueError>("load: '{}': expected a .npy file, got one that does not start like one",
                     file.path());
  }
  const int version = static_cast<uint8_t>(start[magic.size()]);
  if (version < 1 || version > newest_version) {
    fail<ValueError>("load: '{}': expected version 1 to {}, got {}", file.path(), newest_version,
                     version);
  }
  return version;
}

int64_t little_endian_value(std::string_view bytes) {
  int64_t value = 0;
  for (size_t place = 0; place < bytes.size(); ++place) {
    value |= int64_t{static_cast<uint8_t>(bytes[place])} << (CHAR_BIT * place);
  }
  return value;
}

void require_elements(const NpyHeader& header, const InputFile& file) {
  int64_t bytes = itemsize(header.dtype);
  bool overflows = false;
  for (const int64_t extent : header.shape)
    overflows |= __builtin_mul_overflow(bytes, extent, &bytes);
  const int64_t available = file.size() - header.data_offset;
  if (overflows || bytes > available) {
    fail<ValueError>(
        "load: '{}': expected {} elements in shape {}, got a file truncated after {} bytes of them",
        file.path(), to_string(header.dtype), to_string(header.shape), available);
  }
}

}  // namespace

NpyHeader read_npy_header(const InputFile& file) {
  const int64_t length_bytes = read_version(file) == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
  const int64_t length = little_endian_value(read_bytes(file, version_end, length_bytes));
  const int64_t start = version_end + length_bytes;
  const int64_t room = std::min(file.size() - start, longest_literal);
  if (length > room) {
    fail<ValueError>("load: '{}': expected a header of at most {} bytes, got one that claims {}",
                     file.path(), room, length);
  }
  NpyHeader header = LiteralParser(read_bytes(file, start, length), file.path()).parse();
  header.data_offset = start + length;
  require_elements(header, file);
  return header;
}

std::string npy_header_bytes(DType dtype, const Shape& shape) {
  std::string literal =
      text("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
           itemsize(dtype) == 1 ? '|' : native_order, type_code(dtype), to_string(shape));
  // With at most 32 axes, the two length bytes of version 1.0 always suffice.
  constexpr int64_t start = version_end + sizeof(uint16_t);
  const int64_t length = round_up<int64_t>(start + std::ssize(literal) + 1, data_alignment) - start;
  literal.resize(length - 1, ' ');
  const std::string version_and_length = {1, 0, static_cast<char>(length),
                                          static_cast<char>(length >> CHAR_BIT)};
  return std::string(magic) + version_and_length + literal + '\n';
}

}  // namespace strida::io
