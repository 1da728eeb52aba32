// Showing names and bytes that come from the user's program.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace invivo {

/// Escapes all that a terminal would act on, and bytes that are not UTF-8.
std::string printable(std::string_view text);

/// A C string literal of the first `limit` bytes, with "..." if there are more.
std::string quoted(std::string_view bytes, std::size_t limit);

/// One word to a shell, whatever it holds.
std::string shellWord(const std::string &text);

/// The same, and no command takes it for an option.
std::string shellPath(const std::string &path);

/// With "file://" if the path is absolute.
std::string uriOf(std::string_view path);

std::string joined(const std::vector<std::string> &items,
                   std::string_view separator = ", ");

/// "1 input", "2 inputs".
std::string counted(std::size_t count, std::string_view noun);

} // namespace invivo
