// The steps from a file's saved bitcode to instrumented IR, in their order.
#pragma once

#include "capture/image/snapshot.h"
#include "jit/code/compiled_file.h"

#include <set>

namespace llvm {
class Function;
class GlobalVariable;
class Instruction;
class Module;
} // namespace llvm

namespace invivo {

/// Changes nothing. Notes what names a finding: lines and recursions.
void markPlaces(llvm::Module &module, CompiledFile &file);

/// Changes nothing. Notes the failure helpers, and the functions that catch.
void findWaysToFail(const llvm::Module &module, CompiledFile &file);

/// Before optimisation, which may drop or widen them.
void checkVectorAccesses(llvm::Module &module);

/// Gives these functions a body that calls what the process lacks.
void leaveOut(llvm::Module &module, const std::set<std::string> &functions);

/// Changes nothing. While the constants still have their initializers.
void collectWords(llvm::Module &module, CompiledFile &file);

/// For Flavour::Quick, while the blocks are still clang's.
void addLineFlags(llvm::Module &module, CompiledFile &file);

/// Runs before optimisation, so that keys and values are the same in every
/// flavour. It only marks what the domains ask for.
void markWaypoints(llvm::Module &module, const WaypointOptions &options,
                   CompiledFile &file);

/// While `nsw` still means what the source said. The code goes on after a
/// report, as the processor would. Where optimised code only has to point out
/// suspects, this comes last instead, and so hinders no optimisation.
void checkUndefined(llvm::Module &module, CodeOptions options);

/// For unoptimised code, while the linkage is the source's: what functions give
/// to other files counts as used.
void traceResults(llvm::Module &module, const std::set<std::string> &entries);

/// For metered code, while the calls are still the source's, so that an input
/// takes the same steps in every flavour. Only marks where steps are taken.
void meterCalls(llvm::Module &module,
                const std::vector<DefinedFunction> &functions,
                CompiledFile &file);

/// Afterwards the module defines no state that the process has, runs nothing at
/// load time, and exports what native code can call, as well as `entries`.
void bindModule(llvm::Module &module, const LoadedFile &loaded,
                const std::set<std::string> &entries, CompiledFile &file);

/// Before optimisation: keeps the optimiser from deleting faults along with the
/// undefined behaviour that they are.
void keepFaults(llvm::Module &module, bool keepsVariables);
void keepDivisions(llvm::Module &module);

/// Before markPlaces. Their tests get the meantUnsetAttribute.
void markSparseSets(llvm::Module &module);

/// Before keepFaults, while the debug info has the variables' types.
void checkMembers(llvm::Module &module);
/// After it.
void checkContainers(llvm::Module &module, CodeOptions options);
/// During optimisation: the checks of those two that cannot fail.
bool dropProvenBounds(llvm::Function &function);
/// After the sanitizer passes: turns the others into code.
void lowerBounds(llvm::Module &module);

/// After keepFaults, which names the variables.
void fillVariables(llvm::Module &module, CodeOptions options);
/// After optimisation: takes out the fills that nothing can see, and leaves
/// those of memory to a hook.
void settleFills(llvm::Module &module);
/// After the sanitizer passes, for optimised code, which seldom needs the hook.
void gateFills(llvm::Module &module, CodeOptions options);

/// For unoptimised code, before the sanitizer passes add their own branches.
void traceDecisions(llvm::Module &module);

/// Before optimisation, which could merge them: loads whose high bytes are
/// masked off at once read only the others.
void narrowMaskedLoads(llvm::Module &module);

/// After optimisation, so that a call through a known pointer could be inlined:
/// the addresses of the file's own functions become the native ones.
void bindOwnAddresses(llvm::Module &module,
                      const std::vector<Binding> &bindings);

/// After optimisation: takes out what keepFaults put in to hinder it.
void releaseKeptArrays(llvm::Module &module);

/// After optimisation: pads and exports the globals that are left.
void exportOwnGlobals(llvm::Module &module, CompiledFile &file);

/// After optimisation, before the sanitizer passes.
void prepareForSanitizers(llvm::Module &module);
void dropRepeatedChecks(llvm::Module &module);

struct Reported {
  llvm::Instruction *instruction;
  bool isBytePair;
};
/// Before the sanitizer passes add their own: the comparisons and switches
/// whose operands can help the fuzzer, and the loads of bytes that are
/// compared.
std::vector<Reported> findComparisons(llvm::Module &module,
                                      CodeOptions options);
/// After those passes, which should give the reporting no counters.
void reportComparisons(const std::vector<Reported> &comparisons,
                       CodeOptions options);

/// By name, the least and greatest values of constant tables of small numbers.
using Tables = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;
/// Changes nothing. Optimisation drops the content of some, and makes others.
void findTables(const llvm::Module &module, Tables &tables);
/// After the sanitizer passes: sets a flag for each value that is read from a
/// table to steer the code, as an automaton's next state is.
void flagTableReads(llvm::Module &module, const Tables &tables,
                    CompiledFile &file);

/// Right after them, for code whose checks are calls.
void typeLoadChecks(llvm::Module &module);

/// After the sanitizer passes. Afterwards all code is in one section, and all
/// counters are in one array.
void finishInstrumentation(llvm::Module &module, CompiledFile &file);

/// After the sanitizer passes, which should not see the counting.
void countSteps(llvm::Module &module);
/// After those too: turns the marks of markWaypoints into code.
void lowerWaypoints(llvm::Module &module, const CompiledFile &file);
/// After those too, for metered code.
void noteReturnedPointers(llvm::Module &module);

llvm::GlobalVariable *createCounters(llvm::Module &module, std::uint64_t count,
                                     const char *symbol = countersSymbol);

/// For a module of our own, which takes none of the steps.
std::string emitUnoptimised(llvm::Module &module);

/// Removes constructors, destructors and lists of things to keep.
void dropLoadTimeLists(llvm::Module &module);

} // namespace invivo
