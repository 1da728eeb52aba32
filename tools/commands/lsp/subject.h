// One image in the editor: its points, its findings on the current build, and
// its campaign. Nothing here blocks; `advance` moves the jobs on.
#pragma once

#include "tools/commands/lsp/campaign_progress.h"
#include "tools/model/finding.h"
#include "tools/model/image_description.h"
#include "tools/protocol/engine_process.h"
#include "typesys/support/files.h"

#include <set>

namespace invivo::lsp {

class Subject {
public:
  /// `settings` outlive this.
  Subject(Path path, const Json &settings)
      : path(std::move(path)), settings(settings) {}

  struct Changes {
    bool points = false;
    bool findings = false;
  };
  /// `folders` are the campaigns' in the workspace.
  Changes advance(const std::vector<Path> &folders);
  /// Those that `advance` waits for.
  std::vector<int> descriptors() const;

  /// With no name, all points. The name is a linkage name.
  void fuzz(const std::string &point, bool showsProgress);
  void stop() const;
  bool isFuzzing(const std::string &point) const {
    return campaign && (fuzzedPoint.empty() || fuzzedPoint == point);
  }
  /// Its points are known, or it has none.
  bool isReady() const {
    return hasOpened && stage != Stage::FindingFolder &&
           stage != Stage::Opening;
  }

  const Path path;
  std::vector<PointDescription> points;
  std::vector<SavedFinding> findings;
  /// By ID: those that could not be tried on the current build.
  std::set<std::string> unchecked;
  std::optional<CampaignProgress> progress;

private:
  enum class Stage : std::uint8_t {
    Idle,
    Opening,
    FindingFolder,
    TakingCode,
    Checking
  };
  /// When each file that bears on the findings was last changed.
  using Stamps = std::map<Path, std::filesystem::file_time_type>;

  Stamps readStamps() const;
  std::vector<std::string> currentCode() const;
  void watchFiles();
  void onOpened(const Result<Json> &image, const std::vector<Path> &folders);
  void onFolderRead(const Result<Json> &results);
  void tryNextFolder();
  void takeCode();
  void onCodeTaken(const Result<Json> &image);
  void onChecked(const Result<Json> &check);
  void followCampaign();

  const Json &settings;
  Path folder;
  std::vector<Path> untriedFolders;
  std::vector<std::string> binaries;
  bool hasOpened = false;
  bool isCodeRefused = false;
  /// The build was refused once, and is about to be tried again.
  bool isRetrying = false;
  Changes changes;

  Stage stage = Stage::Idle;
  /// The times at the last check of the findings, and at the last poll.
  Stamps checked;
  Stamps seen;
  std::chrono::steady_clock::time_point nextLook;
  /// The job of the current stage, and the campaign that the user has started.
  std::optional<EngineProcess> job;
  std::optional<EngineProcess> campaign;
  std::string fuzzedPoint;
};

} // namespace invivo::lsp
