// Joins output folders. Every part is a sum over a set, or the best by an order
// on the content, so the order of the folders and repeats do not matter.
#pragma once

#include "tools/engine/planning/job_options.h"
#include "tools/engine/store/output_folder.h"
#include "tools/model/formats/campaign_files.h"

namespace invivo {

/// What the output folder already holds is merged too.
Result<Summary> mergeFolders(const JobOptions &options);

} // namespace invivo

namespace invivo::merging {

/// One of the folders, which may be the output, and may still be in use.
struct Source {
  Path folder;
  /// Its `merged` has the folder's own totals, if it is a campaign's.
  Summary summary;
  bool isMerged = false;
  /// By the name of the corpus.
  std::map<std::string, Plan> plans;
  std::string code;
  /// Paths by ID; empty where only a plan names the image.
  std::map<std::string, std::string> images;
};

struct Merge {
  const JobOptions &options;
  /// By their real paths.
  std::vector<Source> sources;
  /// By ID, as far as they are to be had.
  std::vector<Image> images;
  /// A corpus is only minimised if all images are there.
  bool hasAllImages = false;
  const OutputFolder *output = nullptr;
  Path scratch;
  StoredSchedule stored;
  Summary summary;
  /// How many inputs each corpus has in the end, by its folder.
  std::map<std::string, std::uint64_t> corpusSizes;
};

/// Called for each folder as it is read, since all schedules together may not
/// fit in memory.
void addSchedule(StoredSchedule &sum, StoredSchedule added, bool isMerged);
/// Called after the last folder. Returns the lines that were reached.
Lines finishSchedule(StoredSchedule &sum);

Result<> openImages(Merge &merge);
/// Copies the images that lie in the source folders, since the user may delete
/// those folders.
Result<> keepImages(Merge &merge);

Result<> mergeCorpora(Merge &merge);
Result<> mergeFindings(Merge &merge);
/// Fills in the rest of the summary, once the corpora and the findings are
/// merged.
void mergeSummaries(Merge &merge, const Lines &reached);

/// Nothing if its campaign has deleted it meanwhile.
Result<std::optional<std::string>> readIfPresent(const Path &file);

} // namespace invivo::merging
