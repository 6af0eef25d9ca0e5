#include "strida/io.hpp"

#include "exchange.hpp"

namespace strida::python {
namespace {

struct Path {
  std::string bytes;
};

}  // namespace

template <>
struct Convert<Path> {
  static constexpr auto annotation = nb::detail::const_name("str | os.PathLike[str]");
  static Path from(nb::handle object) {
    PyObject* encoded = nullptr;
    if (PyUnicode_FSConverter(object.ptr(), static_cast<void*>(&encoded)) == 0)
      nb::raise_python_error();
    return {nb::steal<nb::bytes>(encoded).c_str()};
  }
};

void bind_io(nb::module_& module) {
  module.def(
      "load",
      [](const Path& path, std::optional<Device> device) {
        return without_gil([&] { return load(path.bytes, {device}); });
      },
      "file"_a, nb::kw_only(), "device"_a = nb::none(), "Reads a `.npy` file.");
  module.def(
      "save",
      [](Path path, Data data) {
        if (!path.bytes.ends_with(".npy")) path.bytes += ".npy";
        const Array x = to_array(data.object, {});
        without_gil([&] { save(path.bytes, x); });
      },
      "file"_a, "arr"_a,
      "Writes a `.npy` file, adding that suffix if the path lacks it, as NumPy does.\n\n"
      "A save that fails leaves the old file as it was.");
}

}  // namespace strida::python
