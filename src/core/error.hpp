#pragma once

#include <format>
#include <string>
#include <string_view>

#include "strida/error.hpp"

namespace strida {

/// `std::vformat`, out of line so that its code is compiled once.
std::string format_arguments(std::string_view pattern, std::format_args arguments);

template <class... Arguments>
std::string text(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_arguments(pattern.get(), std::make_format_args(arguments...));
}

/// `fail<ValueError>("reshape: expected {} elements, got {}", wanted, given)`
template <class Exception, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::format_string<const Arguments&...> pattern,
                                                 const Arguments&... arguments) {
  throw Exception(text(pattern, arguments...));
}

}  // namespace strida
