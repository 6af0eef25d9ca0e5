#pragma once

#include <stdexcept>

namespace strida {

/// The base of all that strida throws. A message names the function, what it expected and got.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A bad shape, value or option, or the contents of a malformed file.
struct ValueError : Error {
  using Error::Error;
};

/// An axis that the array does not have.
struct AxisError : ValueError {
  using ValueError::ValueError;
};

/// A dtype that the function or the device does not take.
struct TypeError : Error {
  using Error::Error;
};

/// An index out of range.
struct IndexError : Error {
  using Error::Error;
};

/// An integer that the dtype cannot hold.
struct OverflowError : Error {
  using Error::Error;
};

/// Arrays on different devices, a device that is missing or has failed, or a size past its limit.
struct DeviceError : Error {
  using Error::Error;
};

/// The device is out of memory.
struct MemoryError : Error {
  using Error::Error;
};

/// The work was stopped on request. Every array keeps its value, and can be read again.
struct Interrupted : Error {
  using Error::Error;
};

/// A file could not be opened, read or written.
struct FileError : Error {
  FileError(const std::string& message, int system_code) : Error(message), code(system_code) {}
  int code;  ///< The `errno` value.
};

}  // namespace strida
