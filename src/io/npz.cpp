// A `.npz` file is a zip archive of `.npy` files.

#include "core/interruption.hpp"
#include "io/npy_header.hpp"
#include "io/zip.hpp"

namespace strida {
namespace {

constexpr std::string_view entry_suffix = ".npy";

void save_archive(const std::string& path, const NamedArrays& arrays, bool deflates) {
  io::require_distinct_names("savez", arrays);
  std::vector<io::HostElements> elements;
  std::vector<std::string> headers;
  for (const auto& [name, x] : arrays) {
    elements.emplace_back(x);
    headers.push_back(io::npy_header_bytes(x.dtype(), x.shape()));
  }
  supervised([&] {
    io::ZipWriter archive(path, deflates);
    for (size_t index = 0; index < arrays.size(); ++index) {
      const std::string_view pieces[] = {headers[index], elements[index].bytes()};
      archive.add(arrays[index].first + std::string(entry_suffix), pieces);
    }
    archive.commit();
  });
}

}  // namespace

bool is_npz(const std::string& path) {
  constexpr std::string_view signature = "PK";
  io::InputFile file(path);
  return file.size() >= std::ssize(signature) && file.read_text(0, signature.size()) == signature;
}

NamedArrays load_npz(const std::string& path, const LoadOptions& options) {
  return supervised_result([&] {
    const io::ZipReader archive(path);
    NamedArrays arrays;
    for (int64_t index = 0; index < archive.entry_count(); ++index) {
      io::ZipEntry entry(archive, index);
      std::string_view name = entry.label();
      if (name.ends_with(entry_suffix)) name.remove_suffix(entry_suffix.size());
      const io::StoredElements stored = io::read_npy_header(entry, options.raw_dtype);
      arrays.emplace_back(name, io::read_elements(entry, stored, options));
      entry.finish();
    }
    io::require_distinct_names(text("load: '{}'", path), arrays);
    return arrays;
  });
}

void savez(const std::string& path, const NamedArrays& arrays) {
  save_archive(path, arrays, false);
}

void savez_compressed(const std::string& path, const NamedArrays& arrays) {
  save_archive(path, arrays, true);
}

}  // namespace strida
