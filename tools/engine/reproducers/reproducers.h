// The two ways to show a finding without invivo. Both build the library from
// its sources as they are then, so that they pass once it is fixed.
#pragma once

#include "tools/engine/planning/catalog.h"
#include "tools/engine/store/output_folder.h"
#include "typesys/support/text.h"

namespace invivo::reproduce {

/// A finding, and the process that it is to be shown in.
struct Subject {
  synthesis::Catalog &catalog;
  const Snapshot &start;
  const Surroundings &saved;
  const Finding &finding;
  /// The script can be given another checkout in its place.
  Path project;

  bool knowsOptions() const;
  /// Empty if none declares its function.
  std::string headerOf(const synthesis::Driver &driver) const;
};

/// The sets of drivers to look for a program with, the plainest first. `tried`
/// are those of a synthesized finding, or null.
std::vector<synthesis::Drivers> offerDrivers(const Subject &subject,
                                             const Snapshot &snapshot,
                                             const synthesis::Drivers *tried);

/// One of the files that the host read, with the finding's data in it.
struct ChangedInput {
  std::uint32_t node = 0;
  std::string content;
};
inline constexpr const char *changedFile = "reproduce/changed-file";

/// Those in which the captured data has the finding's `fields` in its place.
std::vector<ChangedInput> findChangedInputs(const Subject &subject,
                                            const Layout &layout,
                                            const Texts &captured,
                                            const Texts &fields);
/// The file that the host is given, with each of `data` for all of its content.
std::vector<ChangedInput> asWholeInputs(const Subject &subject,
                                        const Texts &data);

struct ChangedRun {
  std::vector<ChangedInput> files;
  /// Empty for the captured one.
  Texts command;
  /// From `writePlayer`; empty for a run with no peers.
  std::string player;
};

/// The source of a program's peers, to be linked into it. An error says why
/// they cannot be played. `isChanged` is whether they differ from the captured.
Result<std::string> writePlayer(const Subject &subject,
                                const std::vector<SavedMessage> &conversation,
                                bool isChanged);

/// For the fields of a plan that runs the host from main.
ChangedRun describeRun(const Subject &subject, const Layout &layout,
                       const Texts &captured, const Texts &fields);

/// Nothing if the host cannot be made to read the files. Unless `mayGuess`,
/// that takes an argument or a descriptor.
std::optional<FolderFiles> withHost(const Subject &subject,
                                    const ChangedRun &run, bool mayGuess);

struct PublicCalls {
  Texts statements;
  std::vector<const synthesis::Driver *> drivers;
  bool isCxx = false;
};
/// An error if the program does not compile.
Result<FolderFiles> withProgram(const Subject &subject,
                                const PublicCalls &calls);

/// Builds a program in "$work", runs it, and exits with 1 if it has the fault.
class Script {
public:
  /// With the host's sources, or with only the library's.
  Script(const Subject &subject, bool buildsHost);

  /// One word of it, with the project's folder as a variable.
  std::string word(const std::string &text) const;
  /// `source` is a word already.
  void compile(const std::string &source, const Texts &options);
  /// For a host that loads modules, which call back into it.
  bool exportsSymbols = false;
  /// `preparation` and `arguments` are commands' text.
  std::string finish(const std::string &preparation,
                     const std::string &arguments) &&;

private:
  const Subject &subject;
  std::string builds;
  Texts lastOptions;
  bool hasCxx = false;
};

} // namespace invivo::reproduce
