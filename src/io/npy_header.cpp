#include "io/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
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

constexpr bool is_in_numpy(DType dtype) { return !is_narrow_float(dtype) || dtype == float16; }

/// "f4", "u1"; or the name of a dtype that has no code, as ml_dtypes registers it with NumPy.
std::string type_code(DType dtype) {
  if (!is_in_numpy(dtype)) return std::string(to_string(dtype));
  const char kind = dtype == bool_             ? 'b'
                    : is_complex(dtype)        ? 'c'
                    : is_floating(dtype)       ? 'f'
                    : is_signed_integer(dtype) ? 'i'
                                               : 'u';
  return kind + std::to_string(itemsize(dtype));
}

std::string type_description(DType dtype) {
  if (!is_in_numpy(dtype)) return type_code(dtype);
  return (itemsize(dtype) == 1 ? '|' : native_order) + type_code(dtype);
}

/// What NumPy writes for the dtypes of ml_dtypes, where that fits only one. Plain bytes have no
/// byte order, and "<V1" stands for many kinds of float8 and for 4-bit integers.
std::optional<DType> ml_dtype_described(std::string_view description) {
  if (description == "<V2" || description == ">V2") return bfloat16;
  if (description == "<f1" || description == "|f1") return float8_e5m2;
  return std::nullopt;
}

class LiteralParser {
 public:
  LiteralParser(std::string_view literal, const std::string& path, std::optional<DType> raw_dtype)
      : rest_(literal), path_(path), raw_dtype_(raw_dtype) {}

  StoredElements parse() {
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
    header_.dtype = dtype_described(description, code);
    header_.swapped = description.starts_with(native_order == '<' ? '>' : '<');
  }

  DType dtype_described(std::string_view description, std::string_view code) const {
    const DType* found = std::ranges::find(all_dtypes, code, type_code);
    if (found != std::end(all_dtypes)) return *found;
    if (raw_dtype_ && code == text("V{}", itemsize(*raw_dtype_))) return *raw_dtype_;
    if (const auto dtype = ml_dtype_described(description)) return *dtype;
    reject(code.starts_with('V') ? "a named dtype, or a raw_dtype of the size given,"
                                 : "a strida dtype",
           description);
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
  std::optional<DType> raw_dtype_;
  StoredElements header_;
};

int read_version(Source& file) {
  const std::string start = file.read_text(0, std::min(version_end, file.size()));
  if (start.starts_with("PK")) {
    fail<ValueError>("load: '{}': expected a .npy file, got an archive; use load_npz", file.name());
  }
  if (std::ssize(start) < version_end || !start.starts_with(magic)) {
    fail<ValueError>("load: '{}': expected a .npy file, got one that does not start like one",
                     file.name());
  }
  const int version = static_cast<uint8_t>(start[magic.size()]);
  if (version < 1 || version > newest_version) {
    fail<ValueError>("load: '{}': expected version 1 to {}, got {}", file.name(), newest_version,
                     version);
  }
  return version;
}

void require_elements(const StoredElements& header, Source& file) {
  const std::optional<int64_t> bytes = header.bytes();
  const int64_t available = file.size() - header.offset;
  if (!bytes || *bytes > available) {
    fail<ValueError>(
        "load: '{}': expected {} elements in shape {}, got a file truncated after {} bytes of them",
        file.name(), to_string(header.dtype), to_string(header.shape), available);
  }
}

}  // namespace

StoredElements read_npy_header(Source& file, std::optional<DType> raw_dtype) {
  const int64_t length_bytes = read_version(file) == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
  const auto length =
      static_cast<int64_t>(from_little_endian(file.read_text(version_end, length_bytes)));
  const int64_t start = version_end + length_bytes;
  const int64_t room = std::min(file.size() - start, longest_literal);
  if (length > room) {
    fail<ValueError>("load: '{}': expected a header of at most {} bytes, got one that claims {}",
                     file.name(), room, length);
  }
  StoredElements header =
      LiteralParser(file.read_text(start, length), file.name(), raw_dtype).parse();
  header.offset = start + length;
  require_elements(header, file);
  return header;
}

std::string npy_header_bytes(DType dtype, const Shape& shape) {
  std::string literal = text("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                             type_description(dtype), to_string(shape));
  // With at most 32 axes, the two length bytes of version 1.0 always suffice.
  constexpr int64_t start = version_end + sizeof(uint16_t);
  const int64_t length = round_up<int64_t>(start + std::ssize(literal) + 1, data_alignment) - start;
  literal.resize(length - 1, ' ');
  const std::string version = {1, 0};
  return std::string(magic) + version + to_little_endian(length, sizeof(uint16_t)) + literal + '\n';
}

}  // namespace strida::io
