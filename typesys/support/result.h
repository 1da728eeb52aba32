// How every library of the project returns an error.
#pragma once

#include <fmt/format.h>
#include <tl/expected.hpp>

#include <functional>
#include <string>
#include <type_traits>
#include <utility>

namespace invivo {

struct Error {
  /// For the user: what it is about, the cause and the remedy.
  std::string message;
};

/// Takes a message that does not end the work.
using Notify = std::function<void(const std::string &)>;

template <class T = void> using Result = tl::expected<T, Error>;

template <class... Args>
tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args &&...args) {
  return tl::unexpected(
      Error{fmt::format(format, std::forward<Args>(args)...)});
}

template <class T> T takeValue(Result<T> &result) {
  if constexpr (!std::is_void_v<T>)
    return std::move(*result);
}

} // namespace invivo

/// The value of a Result, or a return of its error from the current function.
#define INVIVO_TRY(...)                                                        \
  __extension__({                                                              \
    auto tried = (__VA_ARGS__);                                                \
    if (!tried)                                                                \
      return tl::unexpected(std::move(tried.error()));                         \
    ::invivo::takeValue(tried);                                                \
  })
