// A file is the 8-byte length of a JSON header, the header, and then all elements with no gaps,
// little-endian. The header maps each name to a dtype, a shape and two offsets into the elements.

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "core/interruption.hpp"
#include "io/elements.hpp"
#include "io/file.hpp"

namespace strida {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr int length_bytes = sizeof(uint64_t);
/// The reference implementation's limit.
constexpr int64_t longest_header = 100'000'000;
/// The format needs three levels; the rest is for fields that writers add.
constexpr int deepest_nesting = 16;
constexpr const char* metadata_key = "__metadata__";

struct TypeName {
  DType dtype;
  std::string_view name;
};
constexpr TypeName type_names[] = {
    {bool_, "BOOL"},         {int8, "I8"},       {int16, "I16"},
    {int32, "I32"},          {int64, "I64"},     {uint8, "U8"},
    {uint16, "U16"},         {uint32, "U32"},    {uint64, "U64"},
    {float16, "F16"},        {float32, "F32"},   {float64, "F64"},
    {bfloat16, "BF16"},      {complex64, "C64"}, {float8_e4m3fn, "F8_E4M3"},
    {float8_e5m2, "F8_E5M2"}};

struct Entry {
  std::string name;
  io::StoredElements stored;
  int64_t begin = 0, end = 0;
};

/// Found before parsing, which would allocate for every level.
int64_t nesting_of(std::string_view json) {
  int64_t depth = 0, deepest = 0;
  bool is_quoted = false;
  for (size_t place = 0; place < json.size(); ++place) {
    const char letter = json[place];
    if (letter == '\\') ++place;
    if (letter == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (letter == '{' || letter == '[') deepest = std::max(deepest, ++depth);
    if (letter == '}' || letter == ']') --depth;
  }
  return deepest;
}

class HeaderReader {
 public:
  explicit HeaderReader(io::InputFile& file) : file_(file) {
    const Json header = read_json();
    if (!header.is_object()) reject("expected a header that is a JSON object");
    for (auto item = header.begin(); item != header.end(); ++item) {
      if (item.key() == metadata_key) {
        read_metadata(*item);
      } else {
        entries.push_back(read_entry(item.key(), *item));
      }
    }
    std::ranges::stable_sort(entries, {},
                             [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
    require_tiling();
  }

  std::vector<Entry> entries;
  Metadata metadata;

 private:
  [[noreturn]] void reject(std::string_view why) const {
    fail<ValueError>("load_safetensors: '{}': {}", file_.name(), why);
  }

  Json read_json() {
    if (file_.size() < length_bytes) reject("the file is truncated before its header");
    const uint64_t length = io::from_little_endian(file_.read_text(0, length_bytes));
    const int64_t room = std::min(file_.size() - length_bytes, longest_header);
    if (length > static_cast<uint64_t>(room)) {
      reject(text("expected a header of at most {} bytes, got one that claims {}", room, length));
    }
    data_start_ = length_bytes + static_cast<int64_t>(length);
    const std::string json = file_.read_text(length_bytes, static_cast<int64_t>(length));
    if (nesting_of(json) > deepest_nesting) reject("the header is nested too deeply");
    Json header = Json::parse(json, nullptr, /*allow_exceptions=*/false);
    if (header.is_discarded()) reject("the header is not valid JSON");
    return header;
  }

  void read_metadata(const Json& object) {
    if (object.is_null()) return;
    for (auto item = object.begin(); item != object.end(); ++item) {
      if (!object.is_object() || !item->is_string())
        reject("expected metadata that maps to strings");
      metadata[item.key()] = item->get<std::string>();
    }
  }

  Dims read_counts(const std::string& name, const Json& fields, const char* key) const {
    const auto list = fields.find(key);
    const auto is_count = [](const Json& number) {
      return number.is_number_unsigned() && number.get<uint64_t>() <= INT64_MAX;
    };
    if (list == fields.end() || !list->is_array() || list->size() > max_rank ||
        !std::all_of(list->begin(), list->end(), is_count)) {
      reject(text("expected the {} of '{}' to list at most {} counts", key, name, max_rank));
    }
    Dims counts;
    for (const Json& number : *list) counts.push_back(number.get<int64_t>());
    return counts;
  }

  DType read_dtype(const std::string& name, const Json& fields) const {
    const auto field = fields.find("dtype");
    const bool is_given = field != fields.end() && field->is_string();
    const std::string given = is_given ? field->get<std::string>() : "none";
    const TypeName* found = std::ranges::find(type_names, given, &TypeName::name);
    if (found == std::end(type_names)) {
      reject(text("expected '{}' to have a strida dtype, got {}", name, given));
    }
    return found->dtype;
  }

  Entry read_entry(const std::string& name, const Json& fields) const {
    Entry entry{name, {read_dtype(name, fields), read_counts(name, fields, "shape")}};
    const Dims offsets = read_counts(name, fields, "data_offsets");
    if (offsets.size() != 2 || entry.stored.bytes() != offsets[1] - offsets[0]) {
      reject(text("expected the offsets of '{}' to span {} elements in shape {}, got {}", name,
                  to_string(entry.stored.dtype), to_string(entry.stored.shape),
                  to_string(offsets)));
    }
    if (const int64_t room = file_.size() - data_start_; offsets[1] > room) {
      reject(text("the offsets {} of '{}' are out of range: the file is truncated after {} bytes",
                  to_string(offsets), name, room));
    }
    entry.begin = offsets[0];
    entry.end = offsets[1];
    entry.stored.offset = data_start_ + entry.begin;
    return entry;
  }

  void require_tiling() const {
    int64_t covered = 0;
    for (const Entry& entry : entries) {
      if (entry.begin < covered) reject(text("the offsets of '{}' overlap another's", entry.name));
      if (entry.begin > covered) reject(text("the offsets leave a gap before '{}'", entry.name));
      covered = entry.end;
    }
    if (const int64_t left = file_.size() - data_start_ - covered; left != 0) {
      reject(text("the offsets leave {} bytes over at the end", left));
    }
  }

  io::InputFile& file_;
  int64_t data_start_ = 0;
};

std::string_view type_name(const std::string& name, DType dtype) {
  const TypeName* found = std::ranges::find(type_names, dtype, &TypeName::dtype);
  if (found == std::end(type_names)) {
    fail<TypeError>("save_safetensors: the format has no {}, which '{}' is", to_string(dtype),
                    name);
  }
  return found->name;
}

std::string header_bytes(const NamedArrays& arrays, const Metadata& metadata) {
  Json header = Json::object();
  if (!metadata.empty()) header[metadata_key] = metadata;
  int64_t offset = 0;
  for (const auto& [name, x] : arrays) {
    if (name == metadata_key) fail<ValueError>("save_safetensors: the name {} is reserved", name);
    Json& fields = header[name];
    fields["dtype"] = type_name(name, x.dtype());
    fields["shape"] = std::vector<int64_t>(x.shape().begin(), x.shape().end());
    fields["data_offsets"] = std::vector<int64_t>{offset, offset + x.nbytes()};
    offset += x.nbytes();
  }
  try {
    std::string json = header.dump();
    json.resize(round_up<size_t>(json.size(), length_bytes), ' ');
    return io::to_little_endian(json.size(), length_bytes) + json;
  } catch (const Json::type_error&) {
    fail<ValueError>("save_safetensors: expected names and metadata in UTF-8");
  }
}

}  // namespace

Safetensors load_safetensors(const std::string& path, const LoadOptions& options) {
  return supervised_result([&] {
    io::InputFile file(path);
    const HeaderReader header(file);
    Safetensors contents{{}, header.metadata};
    for (const Entry& entry : header.entries) {
      contents.arrays.emplace_back(entry.name, io::read_elements(file, entry.stored, options));
    }
    return contents;
  });
}

void save_safetensors(const std::string& path, const NamedArrays& arrays,
                      const Metadata& metadata) {
  io::require_distinct_names("save_safetensors", arrays);
  // The widest elements come first, so that all are aligned for a reader that maps the file.
  NamedArrays ordered = arrays;
  std::ranges::stable_sort(ordered, std::greater(),
                           [](const auto& named) { return itemsize(named.second.dtype()); });
  const std::string header = header_bytes(ordered, metadata);
  supervised([&] {
    io::ReplacementFile file(path);
    file.write(header);
    for (const auto& [name, x] : ordered) file.write(io::HostElements(x).bytes());
    file.commit();
  });
}

}  // namespace strida
