#include "tools/engine/store/output_folder.h"

#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"
#include "tools/model/formats/plan_file.h"
#include "typesys/support/compression.h"
#include "typesys/support/sha1.h"
#include "typesys/support/text.h"
#include "typesys/synthesis/sequence.h"

#include <fcntl.h>
#include <gsl/util>
#include <llvm/ADT/StringExtras.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>

namespace invivo {
namespace {

namespace fs = std::filesystem;

constexpr const char *stagingName = ".partial";
constexpr const char *reproducerFolder = "reproduce";
constexpr const char *planName = "plan.json";
constexpr const char *nearestName = "nearest-input";

std::string asFileName(std::string name) {
  constexpr std::size_t longest = 120;
  std::ranges::replace_if(
      name, [](char letter) { return !llvm::isAlnum(letter) && letter != '_'; },
      '_');
  return name.substr(0, longest);
}

Result<std::optional<Plan>> readPlanIfPresent(const Path &path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored))
    return std::nullopt;
  return INVIVO_TRY(readPlan(path));
}

/// Swaps a finished folder in atomically, which leaves any old one at `staged`.
/// Where the file system cannot swap, the old one is kept, so that it is never
/// missing.
Result<> publish(const Path &staged, const Path &folder) {
  std::error_code error;
  if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, folder.c_str(),
                RENAME_EXCHANGE) == 0 ||
      fs::exists(folder / "input", error))
    return {};
  fs::remove_all(folder, error);
  fs::rename(staged, folder, error);
  if (error)
    return fileError("write", folder, error.value());
  return {};
}

/// `fill` writes its files elsewhere, so that it appears whole or not at all.
Result<> writeFolder(const Path &root, const Path &relative,
                     const std::function<Result<>(const Path &)> &fill) {
  const Path staged = root / stagingName;
  std::error_code ignored;
  const auto cleanUp = gsl::finally([&] { fs::remove_all(staged, ignored); });
  fs::remove_all(staged, ignored);
  INVIVO_TRY(fill(staged));
  INVIVO_TRY(createFolders(root / relative.parent_path()));
  return publish(staged, root / relative);
}

Result<> writeFiles(const Path &folder, const FolderFiles &files) {
  for (const auto &[name, content] : files) {
    INVIVO_TRY(createFolders((folder / name).parent_path()));
    INVIVO_TRY(writeFile(folder / name, content));
  }
  return files.contains(reproducerScript)
             ? makeExecutable(folder / reproducerScript)
             : Result<>();
}

/// Writes the data arguments of synthesized calls, of which a report shows only
/// the start.
Result<> writeData(const Path &folder, const synthesis::Drivers &drivers,
                   const std::string &input) {
  std::size_t number = 0;
  for (const synthesis::Call &call :
       synthesis::SequenceCodec(drivers).decode(input).calls) {
    ++number;
    for (std::size_t i = 0; i < call.values.size(); ++i)
      if (const synthesis::Argument &argument =
              drivers.all[call.driver].arguments[i];
          argument.hasContent() && !isNull(argument, call.values[i]))
        INVIVO_TRY(writeFile(
            folder / fmt::format("{}-{}", number, asFileName(argument.name)),
            contentOf(argument, call.values[i])));
  }
  return {};
}

Result<> writeArguments(const Path &folder, const Plan &plan,
                        const Texts &captured, const std::string &input) {
  INVIVO_TRY(createFolders(folder));
  if (plan.drivers)
    return writeData(folder, *plan.drivers, input);
  std::vector<FieldValue> values;
  decodeInput(plan.layout, input, captured, values);
  std::set<std::string> names;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Field &field = plan.layout[i];
    std::string name = asFileName(field.name);
    if (!names.insert(name).second)
      name += fmt::format("-{}", i + 1);
    INVIVO_TRY(writeFile(folder / name, values[i].toString(field)));
  }
  return {};
}

/// Otherwise it takes the lock. The engine of a command that was killed needs a
/// moment to go.
bool staysLocked(const FileDescriptor &folder) {
  for (int attempt = 0; attempt < 50; ++attempt) {
    if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

} // namespace

Path planOfCorpus(const Path &corpus) {
  return corpus.string() + "." + planName;
}

bool isOfFinding(const Path &input) {
  return input.filename() == "input" || input.filename() == nearestName;
}

Result<std::optional<std::string>> findNearestFor(const Path &input) {
  std::error_code ignored;
  const Path nearest =
      fs::weakly_canonical(input, ignored).replace_filename(nearestName);
  if (input.filename() != "input" || !fs::exists(nearest, ignored))
    return std::nullopt;
  return INVIVO_TRY(readFile(nearest, maxInputSize));
}

std::string replayCommand(const Path &image, const std::vector<Path> &code,
                          const Path &input) {
  std::string command =
      fmt::format("invivo replay {} {}", shellPath(image), shellPath(input));
  for (const Path &binary : code)
    command += " --code " + shellPath(binary);
  return printable(command);
}

void setReplayCommand(SavedFinding &finding, const Image &image,
                      const Path &input) {
  // So that it is the same however the paths were typed.
  const auto whole = [](const Path &path) {
    std::error_code ignored;
    return weakly_canonical(absolute(path), ignored);
  };
  Paths code;
  std::ranges::transform(image.newCode, std::back_inserter(code), whole);
  finding.replayCommand = replayCommand(whole(image.path), code, whole(input));
  for (const std::string &pattern : image.laterExclusions)
    finding.replayCommand += " --exclude=" + shellWord(pattern);
}

Result<std::optional<Plan>> findPlanFor(const Path &input) {
  std::error_code ignored;
  const Path folder = fs::weakly_canonical(input, ignored).parent_path();
  if (isOfFinding(input))
    return readPlanIfPresent(folder / planName);
  return readPlanIfPresent(planOfCorpus(folder));
}

Result<> addInput(const Path &folder, std::string_view input) {
  INVIVO_TRY(createFolders(folder));
  return writeFile(folder / sha1Of(input), input);
}

Result<OutputFolder> OutputFolder::open(const Path &path) {
  OutputFolder folder;
  folder.root = fs::absolute(path);
  INVIVO_TRY(createFolders(path / "findings"));
  INVIVO_TRY(checkWritable(path / "summary.json"));
  folder.lock = FileDescriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (staysLocked(folder.lock))
    return fail(
        "another campaign is using '{}'; wait for it, or choose another "
        "folder with -o",
        path.string());
  removePartialFiles(path);
  removePartialFiles(path / "corpus");
  return folder;
}

Result<TemporaryFolder> OutputFolder::createScratch() const {
  struct stat status{};
  fstat(lock.get(), &status);
  return TemporaryFolder::createSole(
      fmt::format("{:x}-{:x}", status.st_dev, status.st_ino));
}

Path OutputFolder::furtherImage(const Path &folder, const std::string &id) {
  return folder / fmt::format("image-{}.ivi", asFileName(id));
}

Path OutputFolder::corpusOf(const Plan &plan) {
  std::string name = asFileName(plan.function);
  const PointId &id = plan.point;
  const bool isSynthesized = id.localFile == synthesis::synthesizedMark ||
                             id.localFile == synthesis::inventedMark;
  if (name != id.linkageName || !(id.localFile.empty() || isSynthesized))
    name += "-" + contentId(id.linkageName + " " + id.localFile).substr(0, 6);
  if (isSynthesized)
    name += '-' + id.localFile.substr(1, id.localFile.size() - 2);
  return Path("corpus") / name;
}

Result<> OutputFolder::checkPlanOfCorpus(const Plan &plan) const {
  INVIVO_TRY(readPlanIfPresent(planOfCorpus(root / corpusOf(plan))));
  return {};
}

Result<> OutputFolder::prepareCorpus(const Plan &plan,
                                     const Texts &captured) const {
  const Path corpus = root / corpusOf(plan);
  INVIVO_TRY(createFolders(corpus));
  removePartialFiles(corpus);
  const auto earlier = INVIVO_TRY(readPlanIfPresent(planOfCorpus(corpus)));
  // The old files stay: they may hold fields that this plan lacks.
  if (earlier && !sameEncoding(earlier->layout, plan.layout))
    for (const Path &file : listFiles(corpus)) {
      const std::string input = INVIVO_TRY(readFile(file, maxInputSize));
      INVIVO_TRY(addInput(corpus, reencodeInput(input, earlier->layout,
                                                plan.layout, captured)));
    }
  return savePlanOfCorpus(plan);
}

Result<> OutputFolder::savePlanOfCorpus(const Plan &plan) const {
  return writeFile(planOfCorpus(root / corpusOf(plan)), planText(plan));
}

Result<std::vector<std::string>>
OutputFolder::earlierFindings(const Plan &plan, const Texts &captured) const {
  std::vector<std::string> inputs;
  for (const Path &file : listFiles(root / "findings")) {
    if (file.filename() != "input")
      continue;
    const auto own = INVIVO_TRY(findPlanFor(file));
    if (own && own->point == plan.point)
      inputs.push_back(reencodeInput(INVIVO_TRY(readFile(file, maxInputSize)),
                                     own->layout, plan.layout, captured));
  }
  return inputs;
}

Result<> OutputFolder::saveFinding(const Image &image, const Plan &plan,
                                   const Texts &captured,
                                   SavedFinding &finding) const {
  const Path relative = listOf(finding) / finding.id;
  if (hasReproducer(finding)) {
    const SavedFinding stored = readStoredFinding(root / relative);
    finding.isShownByInput = stored.isShownByInput;
    finding.reproduction = stored.reproduction;
  }
  finding.inputFile = relative / "input";
  setReplayCommand(finding, image, root / finding.inputFile);
  return writeFolder(root, relative, [&](const Path &staged) -> Result<> {
    INVIVO_TRY(
        writeArguments(staged / "arguments", plan, captured, finding.input));
    INVIVO_TRY(writeFile(staged / "input", finding.input));
    INVIVO_TRY(writeFiles(staged, filesOf(finding)));
    std::error_code error;
    if (hasReproducer(finding))
      fs::copy(root / relative / reproducerFolder, staged / reproducerFolder,
               fs::copy_options::recursive | fs::copy_options::copy_symlinks,
               error);
    if (error)
      return fileError("copy", root / relative / reproducerFolder,
                       error.value());
    INVIVO_TRY(writeFile(staged / planName, planText(plan)));
    if (finding.nearest) {
      INVIVO_TRY(writeFile(staged / nearestName, *finding.nearest));
      INVIVO_TRY(writeArguments(staged / "nearest-arguments", plan, captured,
                                *finding.nearest));
    }
    return {};
  });
}

bool OutputFolder::hasReproducer(const Finding &finding) const {
  return isPresent(root / listOf(finding) / finding.id / reproducerFolder);
}

Result<> OutputFolder::addProof(const SavedFinding &finding,
                                const FolderFiles &reproducer) const {
  const Path relative = listOf(finding) / finding.id;
  if (!reproducer.empty())
    INVIVO_TRY(writeFolder(
        root, relative / reproducerFolder, [&](const Path &staged) -> Result<> {
          INVIVO_TRY(createFolders(staged));
          for (const auto &[name, content] : reproducer)
            INVIVO_TRY(writeFile(staged / name.filename(), content));
          return makeExecutable(staged / Path(reproducerScript).filename());
        }));
  // By way of the staging folder, which a campaign clears after a kill.
  const Path staged = root / stagingName;
  std::error_code error;
  const auto cleanUp = gsl::finally([&] { fs::remove_all(staged, error); });
  INVIVO_TRY(writeFiles(staged, filesOf(finding)));
  for (const Path &file : listFiles(staged))
    if (fs::rename(file, root / relative / file.filename(), error); error)
      return fileError("write", root / relative, error.value());
  return {};
}

Result<> OutputFolder::replaceFinding(const Path &relative,
                                      const FolderFiles &files) const {
  return writeFolder(root, relative, [&](const Path &staged) {
    return writeFiles(staged, files);
  });
}

Result<> OutputFolder::saveSummary(const Summary &summary) const {
  return writeFile(root / "summary.json", summaryText(summary));
}

} // namespace invivo
