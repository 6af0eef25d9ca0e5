#include "core/interruption.hpp"
#include "io/file.hpp"
#include "io/npy_header.hpp"

namespace strida {

Array load(const std::string& path, const LoadOptions& options) {
  return supervised_result([&] {
    io::InputFile file(path);
    return io::read_elements(file, io::read_npy_header(file, options.raw_dtype), options);
  });
}

void save(const std::string& path, const Array& x) {
  const io::HostElements elements(x);
  const std::string header = io::npy_header_bytes(x.dtype(), x.shape());
  supervised([&] {
    io::ReplacementFile file(path);
    file.write(header);
    file.write(elements.bytes());
    file.commit();
  });
}

}  // namespace strida
