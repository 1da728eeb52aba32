// Debian has fmt only as a shared library, so this compiles it from its
// headers.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include <cstdint>

namespace invivo::target {

// Taking their addresses gives the other files the definitions that they call.
[[gnu::used]] std::string (*const formats)(fmt::string_view,
                                           fmt::format_args) = fmt::vformat;
#if FMT_VERSION < 110000
[[gnu::used]] void (*const throws)(const char *) =
    fmt::detail::throw_format_error;
#else
[[gnu::used]] void (*const throws)(const char *) = fmt::report_error;
#endif
[[gnu::used]] bool (*const escapes)(std::uint32_t) = fmt::detail::is_printable;

} // namespace invivo::target
