// A program's arguments as a field of an input. Each ends with a zero byte.
// Those that never change, such as paths, stand there as "@1", "@2" and so on,
// so that one input suits runs on other files.
#pragma once

#include "typesys/inputs/mutator.h"

namespace invivo {

std::vector<std::string> splitWords(std::string_view bytes);
std::string joinWords(const std::vector<std::string> &words);

/// `command` starts with the program, which is no part of the field.
std::string encodeCommandLine(const Field &field,
                              const std::vector<std::string> &command);
/// The whole command that the bytes stand for.
std::vector<std::string>
decodeCommandLine(const Field &field, std::string_view bytes,
                  const std::vector<std::string> &command);

/// Adds, removes or changes one option or value.
std::string mutateCommandLine(const Field &field, std::string_view bytes,
                              std::minstd_rand &random,
                              ByteMutator mutateBytes);

} // namespace invivo
