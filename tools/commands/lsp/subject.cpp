#include "tools/commands/lsp/subject.h"

#include "tools/commands/console/console.h"
#include "tools/model/results.h"

#include <fmt/format.h>

namespace invivo::lsp {
namespace {

/// Passes a job's events on. Once it has ended, lets it go and returns its
/// result.
std::optional<Result<Json>> take(std::optional<EngineProcess> &job,
                                 const console::EventHandler &handler) {
  while (const Json *next = job ? job->next(0) : nullptr) {
    const std::string event = next->at("event");
    Json value = next->at("value");
    if (!wire::isLast(*next)) {
      handler(event, value);
      continue;
    }
    job.reset();
    return event == "done" ? Result<Json>(std::move(value))
                           : fail("{}", value.get<std::string>());
  }
  return std::nullopt;
}

template <class T>
std::vector<T> listIn(const Result<Json> &result, const char *key) {
  return result ? fromJson<std::vector<T>>(result->at(key)) : std::vector<T>();
}

} // namespace

std::vector<std::string> Subject::currentCode() const {
  if (settings.contains("code"))
    return settings["code"];
  std::vector<std::string> code;
  std::ranges::copy_if(binaries, std::back_inserter(code),
                       [&](const Path &one) { return checked.contains(one); });
  return code;
}

Subject::Stamps Subject::readStamps() const {
  const Texts code = settings.value("code", binaries);
  std::vector<Path> files(code.begin(), code.end());
  files.insert(files.end(),
               {path, folder / "findings", settings.value("config", "")});
  Stamps stamps;
  std::error_code error;
  for (const Path &file : files)
    if (const auto time = last_write_time(file, error); !error)
      stamps[file] = time;
  return stamps;
}

/// A build is taken as finished once its files are all there and stand still.
void Subject::watchFiles() {
  constexpr std::chrono::milliseconds period{150};
  const auto now = std::chrono::steady_clock::now();
  if (now < nextLook)
    return;
  nextLook = now + period;
  const Stamps before = std::exchange(seen, readStamps());
  if (hasOpened && (seen != before || (seen == checked && !isRetrying)))
    return;
  if (!hasOpened || seen[path] != checked[path]) {
    checked = seen;
    job.emplace("open_image", Json{{"image", path}});
    stage = Stage::Opening;
  } else if (std::ranges::all_of(currentCode(), [&](const Path &binary) {
               return seen.contains(binary) || !checked.contains(binary);
             })) {
    takeCode();
  }
}

void Subject::onOpened(const Result<Json> &image,
                       const std::vector<Path> &folders) {
  hasOpened = changes.points = true;
  points = listIn<PointDescription>(image, "points");
  binaries = listIn<std::string>(image, "binaries");
  if (!image) {
    showMessage(Severity::Warning, image.error().message);
    stage = Stage::Idle;
    checked = readStamps();
    return;
  }
  untriedFolders.clear();
  folder = settings.value("output", "");
  if (folder.empty() && path.filename() == "image.ivi" &&
      std::ranges::count(folders, path.parent_path()) > 0)
    folder = path.parent_path();
  if (folder.empty()) {
    folder = path.parent_path() / (path.stem().string() + "-out");
    if (std::ranges::count(folders, folder) == 0)
      untriedFolders = folders;
  }
  tryNextFolder();
}

void Subject::tryNextFolder() {
  // A folder with an image.ivi belongs to that image.
  std::erase_if(untriedFolders, [](const Path &one) {
    std::error_code ignored;
    return exists(one / "image.ivi", ignored);
  });
  if (untriedFolders.empty())
    return takeCode();
  job.emplace("read_results", Json{{"folder", untriedFolders.front()}});
  stage = Stage::FindingFolder;
}

void Subject::onFolderRead(const Result<Json> &results) {
  const Path tried = untriedFolders.front();
  untriedFolders.erase(untriedFolders.begin());
  for (const PointDescription &point :
       listIn<PointDescription>(results, "points"))
    if (std::ranges::count(points, point.function,
                           &PointDescription::function) > 0) {
      folder = tried;
      untriedFolders.clear();
    }
  tryNextFolder();
}

void Subject::takeCode() {
  const auto imageStamp = checked[path];
  checked = readStamps();
  checked[path] = imageStamp;
  job.emplace("open_image", Json{{"image", path}, {"code", currentCode()}});
  stage = Stage::TakingCode;
}

void Subject::onCodeTaken(const Result<Json> &image) {
  // A linker can pause with its output half written.
  isRetrying = !image && !isRetrying;
  if (isRetrying) {
    nextLook = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    stage = Stage::Idle;
    return;
  }
  isCodeRefused = !image;
  if (isCodeRefused)
    showMessage(Severity::Warning, image.error().message);
  else
    points = listIn<PointDescription>(image, "points");
  changes.points = true;
  stage = Stage::Idle;
  if (std::error_code ignored; !exists(folder / "summary.json", ignored)) {
    changes.findings = !std::exchange(findings, {}).empty();
    return;
  }
  Json options = {
      {"folder", folder}, {"images", Texts{path}}, {"runs_corpus", false}};
  addOptions(command::Check, settings, options);
  options["code"] = isCodeRefused ? Texts() : currentCode();
  job.emplace("check", options);
  stage = Stage::Checking;
}

void Subject::onChecked(const Result<Json> &check) {
  stage = Stage::Idle;
  if (!check) {
    showMessage(Severity::Warning, check.error().message);
    return;
  }
  const auto fixed = listIn<SavedFinding>(check, "fixed");
  const auto undecided = listIn<Regression::Undecided>(check, "undecided");
  const std::vector<SavedFinding> before =
      std::exchange(findings, listIn<SavedFinding>(check, "remaining"));
  std::ranges::move(listIn<SavedFinding>(check, "added"),
                    std::back_inserter(findings));
  std::erase_if(findings, std::not_fn(&SavedFinding::counts));
  // Keep the lines from the last build that could be checked, which are closer
  // than the captured ones.
  if (isCodeRefused && !before.empty())
    findings = before;
  unchecked.clear();
  for (const SavedFinding &finding : findings)
    if (isCodeRefused)
      unchecked.insert(finding.id);
  for (const auto &[input, reason] : undecided)
    logMessage(fmt::format("cannot check '{}': {}", input.string(), reason));
  for (const SavedFinding &finding : before)
    if (!isCodeRefused &&
        std::ranges::count(fixed, finding.id, &SavedFinding::id) > 0) {
      showMessage(Severity::Info, fmt::format("the {} in {} is fixed",
                                              finding.kind, finding.function));
    } else if (std::ranges::count(findings, finding.id, &SavedFinding::id) ==
               0) {
      // It may also have been found since the check began.
      if (std::ranges::count(undecided, Path(finding.inputFile),
                             &Regression::Undecided::input) > 0) {
        unchecked.insert(finding.id);
        findings.push_back(finding);
      } else if (readStamps() != checked) {
        findings.push_back(finding);
      }
    }
  changes.findings = true;
}

void Subject::fuzz(const std::string &point, bool showsProgress) {
  if (campaign) {
    showMessage(
        Severity::Warning,
        fmt::format("'{}' is being fuzzed; stop that first", path.string()));
    return;
  }
  Json options = settings;
  // Clicking a lens does not vouch for an inner function, as --point would.
  options.update({{"images", Texts{path}},
                  {"output", folder},
                  {"code", currentCode()},
                  {"points", point.empty() ? Texts() : Texts{point}},
                  {"vouches_for_points", point.empty()}});
  campaign.emplace("fuzz", options);
  fuzzedPoint = point;
  const auto named =
      std::ranges::find(points, point, &PointDescription::linkageName);
  progress.emplace(named != points.end() ? named->function
                                         : path.filename().string(),
                   showsProgress);
  changes.points = true;
}

void Subject::stop() const {
  if (campaign)
    campaign->signal(wire::cancel);
}

void Subject::followCampaign() {
  if (!progress)
    return;
  CampaignProgress &shown = *progress;
  const auto results =
      take(campaign, [&](const std::string &event, const Json &value) {
        if (event == "progress")
          shown.report(fromJson<Progress>(value));
        if (event == "note")
          shown.note(value);
        if (event == "finding") {
          const auto finding = fromJson<SavedFinding>(value);
          std::erase_if(findings,
                        [&](const auto &old) { return old.id == finding.id; });
          if (finding.counts())
            findings.push_back(finding);
          changes.findings = true;
        }
        return true;
      });
  if (!results)
    return;
  shown.end(*results, folder / "report.html");
  progress.reset();
  changes.points = true;
}

Subject::Changes Subject::advance(const std::vector<Path> &folders) {
  followCampaign();
  const auto result =
      take(job, [&](const std::string &event, const Json &value) {
        if (event == "note" && stage == Stage::TakingCode)
          showMessage(Severity::Warning, value);
        return true;
      });
  if (stage == Stage::Idle)
    watchFiles();
  else if (result && stage == Stage::Opening)
    onOpened(*result, folders);
  else if (result && stage == Stage::FindingFolder)
    onFolderRead(*result);
  else if (result && stage == Stage::TakingCode)
    onCodeTaken(*result);
  else if (result)
    onChecked(*result);
  return std::exchange(changes, {});
}

std::vector<int> Subject::descriptors() const {
  std::vector<int> all;
  for (const auto *engine : {&job, &campaign})
    if (*engine)
      all.push_back((*engine)->descriptor());
  return all;
}

} // namespace invivo::lsp
