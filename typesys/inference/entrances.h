// The ways by which data enters a function that inference cannot fuzz.
#pragma once

#include "typesys/bitcode/program.h"
#include "typesys/types/entrance.h"

#include <set>

namespace invivo {

/// The function of that file in `program`; `name` is without scopes. Of one
/// that `isFuzzed`, only what its fuzzed arguments leave out. Nothing if it
/// takes no data. Only the reason, remedy and certainty are set. Objects of the
/// `fuzzedTypes` are made of mutated data.
std::optional<Entrance> findEntrance(Program &program, std::size_t file,
                                     const std::string &linkageName,
                                     std::string_view name, bool isFuzzed,
                                     const std::set<std::string> &fuzzedTypes,
                                     bool hostReadStandardInput);

} // namespace invivo
