// A campaign's files. Each appears whole or not at all, and nothing that an
// earlier campaign left is lost.
#pragma once

#include "tools/libinvivo/summary.h"
#include "tools/libinvivo/targets.h"

namespace invivo {

/// The plan stored with a finding's input or with its corpus, if there is one.
Result<std::optional<Plan>> findPlanFor(const Path &input);

/// Whether it is one of a finding's two inputs, by its name.
bool isOfFinding(const Path &input);
/// For a finding's `input`, the one with the least change, if that is stored.
Result<std::optional<std::string>> findNearestFor(const Path &input);

/// Gives it the name of the folder, if that is its own under its former ID.
void adoptStoredId(worker::Finding &finding, const Path &folder);

/// Gives it that ID, if it has had it in common with others.
bool adoptSharedId(worker::Finding &finding, const std::string &id);

/// Under the name that libFuzzer would give it.
Result<> addInput(const Path &folder, std::string_view input);

class OutputFolder {
public:
  /// Refuses a folder that another campaign is using.
  static Result<OutputFolder> open(const Path &path);

  const Path &path() const { return root; }

  /// Removes those that killed campaigns on this folder have left.
  Result<TemporaryFolder> createScratch() const;
  /// Where a file can be finished before it is moved to its place.
  Path stagingFile() const { return root / ".invivo-input"; }

  /// Where a merge puts an image once the folder has its image.ivi.
  static Path furtherImage(const Path &folder, const std::string &id);

  /// Relative to the folder.
  static Path corpusOf(const Plan &plan);

  /// An error if the one that is stored cannot be read.
  Result<> checkPlanOfCorpus(const Plan &plan) const;
  /// Stores the plan, and brings inputs that were made under another one along.
  Result<> prepareCorpus(const Target &target) const;
  Result<> savePlanOfCorpus(const Plan &plan) const;

  /// The inputs of the point's stored findings, as the target encodes them.
  Result<std::vector<std::string>> earlierFindings(const Target &target) const;

  /// Of a finding with this doubt.
  static Path listOf(const worker::Finding &finding) {
    return finding.doubt.empty() ? "findings" : "doubtful";
  }
  /// Sets `finding.inputFile`, and completes the report.
  Result<> saveFinding(const Target &target, SavedFinding &finding) const;
  /// For one that another campaign has saved: its folder, and its files by
  /// name.
  Result<> replaceFinding(const Path &relative,
                          const std::map<Path, std::string> &files) const;
  Result<> saveSummary(const Summary &summary) const;

private:
  Path root;
  FileDescriptor lock;
};

} // namespace invivo
