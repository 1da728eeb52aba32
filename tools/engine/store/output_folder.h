// A campaign's files. Each appears whole or not at all, and nothing that an
// earlier campaign left is lost.
#pragma once

#include "capture/image/image.h"
#include "tools/model/options/options.h"
#include "tools/model/plan.h"
#include "tools/model/summary.h"

namespace invivo {

/// The plan stored with a finding's input or with its corpus, if there is one.
Result<std::optional<Plan>> findPlanFor(const Path &input);

/// The plan lies beside the corpus folder, since libFuzzer would take a file
/// inside it for an input.
Path planOfCorpus(const Path &corpus);

/// Whether it is one of a finding's two inputs, by its name.
bool isOfFinding(const Path &input);
/// For a finding's `input`, the one with the least change, if that is stored.
Result<std::optional<std::string>> findNearestFor(const Path &input);

/// For a shell.
std::string replayCommand(const Path &image, const Paths &code,
                          const Path &input);
/// Sets the command that replays a stored finding from any folder.
void setReplayCommand(SavedFinding &finding, const Image &image,
                      const Path &input);

/// Under the name that libFuzzer would give it.
Result<> addInput(const Path &folder, std::string_view input);

/// The content of each file, by its path within a finding's folder.
using FolderFiles = std::map<Path, std::string>;
inline constexpr const char *reproducerScript = "reproduce/run";

class OutputFolder {
public:
  /// Refuses a folder that another campaign is using.
  static Result<OutputFolder> open(const Path &path);

  const Path &path() const { return root; }

  /// Also removes scratch folders that killed campaigns on this folder have
  /// left.
  Result<TemporaryFolder> createScratch() const;
  /// Where a file can be finished before it is moved to its place.
  Path stagingFile() const { return root / ".invivo-input"; }

  /// Where a merge puts an image once the folder has its image.ivi.
  static Path furtherImage(const Path &folder, const std::string &id);

  /// Where its corpus is, relative to the folder.
  static Path corpusOf(const Plan &plan);

  /// An error if the one that is stored cannot be read.
  Result<> checkPlanOfCorpus(const Plan &plan) const;
  /// Stores the plan, and brings inputs that were made under another one along.
  Result<> prepareCorpus(const Plan &plan, const Texts &captured) const;
  Result<> savePlanOfCorpus(const Plan &plan) const;

  /// The inputs of the point's stored findings, as this plan encodes them.
  Result<std::vector<std::string>> earlierFindings(const Plan &plan,
                                                   const Texts &captured) const;

  /// The folder that holds findings with its verdict.
  static Path listOf(const Finding &finding) {
    return !finding.isDoubtful() ? "findings" : "doubtful";
  }
  /// Sets its `inputFile` and its `replayCommand`. A reproducer that its folder
  /// has stays, and gives it its proof, since the user may have edited that.
  Result<> saveFinding(const Image &image, const Plan &plan,
                       const Texts &captured, SavedFinding &finding) const;
  bool hasReproducer(const Finding &finding) const;
  Result<> addProof(const SavedFinding &finding,
                    const FolderFiles &reproducer) const;
  /// For one that another campaign has saved: its folder, and its files by
  /// name.
  Result<> replaceFinding(const Path &relative, const FolderFiles &files) const;
  Result<> saveSummary(const Summary &summary) const;

private:
  Path root;
  FileDescriptor lock;
};

} // namespace invivo
