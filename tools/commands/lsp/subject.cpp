#include "tools/commands/lsp/subject.h"

#include <fmt/core.h>

namespace invivo::lsp {
namespace {

const api::Observer quiet;

/// The result of a job that has ended, which is then let go.
template <class T>
std::optional<api::Result<T>> take(std::optional<api::Task<T>> &task,
                                   const api::Observer &observer = quiet) {
  if (!task || !task->poll(observer))
    return std::nullopt;
  api::Result<T> result = task->wait();
  task.reset();
  return result;
}

} // namespace

std::vector<std::string> Subject::currentCode() const {
  if (!settings.code.empty())
    return settings.code;
  std::vector<std::string> code;
  std::ranges::copy_if(binaries, std::back_inserter(code),
                       [&](const Path &one) { return checked.contains(one); });
  return code;
}

Subject::Stamps Subject::readStamps() const {
  const std::vector<std::string> &code =
      settings.code.empty() ? binaries : settings.code;
  std::vector<Path> files(code.begin(), code.end());
  files.insert(files.end(), {path, folder / "findings", settings.config});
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
    opening = api::openImage({path});
    stage = Stage::Opening;
  } else if (std::ranges::all_of(currentCode(), [&](const Path &binary) {
               return seen.contains(binary) || !checked.contains(binary);
             })) {
    takeCode();
  }
}

void Subject::onOpened(const std::vector<Path> &folders) {
  const auto image = take(opening);
  if (!image)
    return;
  hasOpened = changes.points = true;
  points = (*image)->points;
  binaries = (*image)->binaries;
  if (!*image) {
    showMessage(Severity::Warning, image->error().message);
    stage = Stage::Idle;
    checked = readStamps();
    return;
  }
  untriedFolders.clear();
  folder = settings.output;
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
  // One with an image of its own is that image's.
  std::erase_if(untriedFolders, [](const Path &one) {
    std::error_code ignored;
    return exists(one / "image.ivi", ignored);
  });
  if (untriedFolders.empty())
    return takeCode();
  reading = api::readResults({untriedFolders.front()});
  stage = Stage::FindingFolder;
}

void Subject::takeCode() {
  const auto imageStamp = checked[path];
  checked = readStamps();
  checked[path] = imageStamp;
  opening = api::openImage({path, currentCode()});
  stage = Stage::TakingCode;
}

void Subject::onCodeTaken() {
  const auto image = take(opening, {.onNote = [](const std::string &note) {
                            showMessage(Severity::Warning, note);
                          }});
  if (!image)
    return;
  // A linker can pause with its output half written.
  isRetrying = !*image && !isRetrying;
  if (isRetrying) {
    nextLook = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    stage = Stage::Idle;
    return;
  }
  isCodeRefused = !*image;
  if (isCodeRefused)
    showMessage(Severity::Warning, image->error().message);
  else
    points = (*image)->points;
  changes.points = true;
  stage = Stage::Idle;
  if (std::error_code ignored; !exists(folder / "summary.json", ignored)) {
    changes.findings = !std::exchange(findings, {}).empty();
    return;
  }
  checking = api::check(api::Excluding<api::CheckOptions>{
      {.folder = folder,
       .images = {path},
       .code = isCodeRefused ? std::vector<std::string>() : currentCode(),
       .config = settings.config,
       .findsLeaks = settings.findsLeaks,
       .runsCorpus = false},
      settings.exclude});
  stage = Stage::Checking;
}

void Subject::onChecked() {
  const auto result = take(checking);
  if (!result)
    return;
  stage = Stage::Idle;
  if (!*result) {
    showMessage(Severity::Warning, result->error().message);
    return;
  }
  const api::Check &check = **result;
  const std::vector<api::Finding> before =
      std::exchange(findings, check.remaining);
  findings.insert(findings.end(), check.added.begin(), check.added.end());
  std::erase_if(findings, std::not_fn(&api::Finding::counts));
  // The last build that could be checked has lines nearer to this one's.
  if (isCodeRefused && !before.empty())
    findings = before;
  unchecked.clear();
  for (const api::Finding &finding : findings)
    if (isCodeRefused)
      unchecked.insert(finding.id);
  for (const auto &[input, reason] : check.undecided)
    logMessage(fmt::format("cannot check '{}': {}", input, reason));
  for (const api::Finding &finding : before)
    if (!isCodeRefused &&
        std::ranges::count(check.fixed, finding.id, &api::Finding::id) > 0) {
      showMessage(Severity::Info, fmt::format("the {} in {} is fixed",
                                              finding.kind, finding.function));
    } else if (std::ranges::count(findings, finding.id, &api::Finding::id) ==
               0) {
      // It may also have been found since the check began.
      if (std::ranges::count(check.undecided, finding.input,
                             &api::Check::Undecided::input) > 0) {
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
  api::Excluding<api::CampaignOptions> options = settings;
  options.images = {path};
  options.output = folder;
  options.code = currentCode();
  if (!point.empty())
    options.points = {point};
  // A click is no promise that an inner function takes any data.
  options.vouchesForPoints = point.empty();
  campaign = api::fuzz(options);
  fuzzedPoint = point;
  const auto named = std::ranges::find(points, point, &api::Point::linkageName);
  progress.emplace(named != points.end() ? named->function
                                         : path.filename().string(),
                   showsProgress);
  changes.points = true;
}

void Subject::stop() const {
  if (campaign)
    campaign->cancel();
}

void Subject::followCampaign() {
  if (!progress)
    return;
  CampaignProgress &shown = *progress;
  const auto onFinding = [&](const api::Finding &finding) {
    std::erase_if(findings,
                  [&](const auto &old) { return old.id == finding.id; });
    if (finding.counts())
      findings.push_back(finding);
    changes.findings = true;
  };
  const auto results =
      take(campaign,
           {[&](const api::Progress &now) { shown.report(now); }, onFinding,
            [&](const std::string &note) { shown.note(note); }});
  if (!results)
    return;
  shown.end(*results, folder / "report.html");
  progress.reset();
  changes.points = true;
}

Subject::Changes Subject::advance(const std::vector<Path> &folders) {
  followCampaign();
  switch (stage) {
  case Stage::Idle:
    watchFiles();
    break;
  case Stage::Opening:
    onOpened(folders);
    break;
  case Stage::FindingFolder:
    if (const auto results = take(reading)) {
      const Path tried = untriedFolders.front();
      untriedFolders.erase(untriedFolders.begin());
      for (const api::Results::Fuzzed &point : (*results)->points)
        if (std::ranges::count(points, point.function, &api::Point::function) >
            0) {
          folder = tried;
          untriedFolders.clear();
        }
      tryNextFolder();
    }
    break;
  case Stage::TakingCode:
    onCodeTaken();
    break;
  case Stage::Checking:
    onChecked();
    break;
  }
  return std::exchange(changes, {});
}

std::vector<int> Subject::descriptors() const {
  std::vector<int> all;
  const auto add = [&](const auto &...tasks) {
    ((tasks ? all.push_back(tasks->descriptor()) : void()), ...);
  };
  add(opening, reading, checking, campaign);
  return all;
}

} // namespace invivo::lsp
