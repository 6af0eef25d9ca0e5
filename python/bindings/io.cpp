#include "strida/io.hpp"

#include <nanobind/stl/string.h>

#include "core/error.hpp"
#include "exchange.hpp"

namespace strida::python {
namespace {

struct Path {
  std::string bytes;

  /// NumPy adds a suffix that the path lacks.
  std::string ending_in(const char* suffix) const {
    return bytes.ends_with(suffix) ? bytes : bytes + suffix;
  }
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

namespace {

std::string string_of(nb::handle object) {
  if (!nb::isinstance<nb::str>(object)) fail_type("a string", object);
  const auto utf8 = nb::borrow<nb::bytes>(checked(PyUnicode_AsUTF8String(object.ptr())));
  return {utf8.c_str(), utf8.size()};
}

nb::object items_of(nb::handle mapping) {
  if (!nb::hasattr(mapping, "items")) fail_type("a mapping from names", mapping);
  return mapping.attr("items")();
}

/// Host data stays on the host, whatever the default device.
Array to_saved_array(nb::handle object) {
  const Array* array = array_in(object);
  return array != nullptr ? *array : to_array(object, {.device = Device()});
}

void append_named(NamedArrays& arrays, nb::handle mapping) {
  for (const nb::handle item : items_of(mapping)) {
    arrays.emplace_back(string_of(item[0]), to_saved_array(item[1]));
  }
}

template <class Pairs>
nb::dict to_dict(const Pairs& pairs) {
  nb::dict dict;
  for (const auto& [name, value] : pairs) dict[to_object(name)] = to_object(value);
  return dict;
}

nb::object load_either(const Path& path, std::optional<Device> device,
                       std::optional<DType> raw_dtype, bool /*allow_pickle*/) {
  const LoadOptions options{device, raw_dtype};
  if (!is_npz(path.bytes)) return to_object(load(path.bytes, options));
  return nb::module_::import_("strida._typing")
      .attr("NpzFile")(to_dict(load_npz(path.bytes, options)));
}

void bind_archive(nb::module_& module, const char* name, decltype(&savez) function,
                  const char* description) {
  module.def(
      name,
      [function](const Path& path, const nb::args& unnamed, const nb::kwargs& named) {
        NamedArrays arrays;
        for (const nb::handle item : unnamed) {
          arrays.emplace_back(text("arr_{}", arrays.size()), to_saved_array(item));
        }
        append_named(arrays, named);
        without_gil([&] { function(path.ending_in(".npz"), arrays); });
      },
      nb::sig(text("def {}(file: str | os.PathLike[str], /, *args: strida._typing.ArrayLike, "
                   "**kwds: strida._typing.ArrayLike) -> None",
                   name)
                  .c_str()),
      description);
}

void bind_safetensors(nb::module_& module) {
  module.def(
      "load_safetensors",
      [](const Path& path, std::optional<Device> device, bool return_metadata) -> nb::object {
        const Safetensors contents = load_safetensors(path.bytes, {device});
        const nb::dict arrays = to_dict(contents.arrays);
        if (!return_metadata) return arrays;
        return nb::make_tuple(arrays, to_dict(contents.metadata));
      },
      "file"_a, nb::kw_only(), "device"_a = nb::none(), "return_metadata"_a = false,
      nb::sig("def load_safetensors(file: str | os.PathLike[str], *, device: Device | str | None = "
              "None, return_metadata: bool = False) -> typing.Any"),
      "Reads a safetensors file as a dict of arrays; or as that and a dict of its metadata.");
  module.def(
      "save_safetensors",
      [](const Path& path, nb::handle mapping, nb::handle notes) {
        NamedArrays arrays;
        append_named(arrays, mapping);
        Metadata metadata;
        for (const nb::handle item : notes.is_none() ? nb::tuple() : items_of(notes)) {
          metadata[string_of(item[0])] = string_of(item[1]);
        }
        save_safetensors(path.bytes, arrays, metadata);
      },
      "file"_a, "arrays"_a, "metadata"_a = nb::none(),
      nb::sig("def save_safetensors(file: str | os.PathLike[str], arrays: "
              "collections.abc.Mapping[str, strida._typing.ArrayLike], metadata: "
              "collections.abc.Mapping[str, str] | None = None) -> None"),
      "Writes a safetensors file, which has every dtype but complex128.\n\n"
      "A save that fails leaves the old file as it was.");
}

}  // namespace

void bind_io(nb::module_& module) {
  module.def(
      "load", load_either, "file"_a, nb::kw_only(), "device"_a = nb::none(),
      "raw_dtype"_a = nb::none(), "allow_pickle"_a = false,
      nb::sig("def load(file: str | os.PathLike[str], *, device: Device | str | None = None, "
              "raw_dtype: strida._typing.DTypeLike | None = None, allow_pickle: bool = False) -> "
              "typing.Any"),
      "Reads a `.npy` file as an array, or all of a `.npz` archive as a dict of them.\n\n"
      "`raw_dtype` says what the elements are where a header gives only their size, as "
      "NumPy's does for float8_e4m3fn. Pickled objects are refused, whatever `allow_pickle` says.");
  module.def(
      "save",
      [](const Path& path, Data data) {
        const Array x = to_saved_array(data.object);
        without_gil([&] { save(path.ending_in(".npy"), x); });
      },
      "file"_a, "arr"_a,
      "Writes a `.npy` file, adding that suffix if the path lacks it, as NumPy does.\n\n"
      "bfloat16 and float8 go by name, which NumPy reads once ml_dtypes is imported. A save that "
      "fails leaves the old file as it was.");
  bind_archive(
      module, "savez", savez,
      "Writes a `.npz` archive, adding that suffix if the path lacks it.\n\n"
      "Unnamed arrays are called arr_0, arr_1, ... A save that fails leaves the old file.");
  bind_archive(module, "savez_compressed", savez_compressed, "`savez`, with each entry deflated.");
  bind_safetensors(module);
}

}  // namespace strida::python
