// What can make a captured state unfit for newer code, beside its variables.
#pragma once

#include "tools/libinvivo/new_code/comparison.h"

namespace invivo::new_code {

struct Objections {
  /// Each goes on with "capture again", and ends in ", or" if it has another
  /// remedy.
  Names refusals;
  Names warnings;
};

/// The functions whose old machine code an execution can still run, by index
/// among the image's source files: those on the captured stack, and those that
/// they call without a test of the slot. Only of the files that changed.
using StaleFunctions = std::map<std::uint32_t, Names>;

StaleFunctions findStaleFunctions(const BuildComparison &comparison,
                                  const Snapshot &snapshot);

void checkFunctions(const BuildComparison &comparison, const Snapshot &snapshot,
                    const StaleFunctions &stale, Objections &objections);

Result<> checkRecords(BuildComparison &comparison, const Snapshot &snapshot,
                      Objections &objections);

/// Whether the process has yet to change the variable.
bool holdsInitialValue(const Image &image, const Snapshot &snapshot,
                       const Binding &binding, const Symbol &symbol);

const Binding *findBinding(const LoadedFile &file, const std::string &name);

} // namespace invivo::new_code
