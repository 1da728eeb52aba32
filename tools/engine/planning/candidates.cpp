#include "tools/engine/planning/candidates.h"

#include "capture/collector/code/function_names.h"
#include "capture/collector/code/library_scope.h"
#include "capture/image/queries/environment.h"
#include "capture/image/queries/host_inputs.h"
#include "capture/image/queries/snapshot_call.h"
#include "tools/engine/planning/peer_fields.h"
#include "typesys/inference/call_variants.h"
#include "typesys/inference/held_data.h"
#include "typesys/inputs/captured_fields.h"
#include "typesys/inputs/command_line.h"
#include "typesys/support/words.h"
#include <sys/stat.h>

namespace invivo {
namespace {

bool isTestProgram(const Target &target) {
  const Path file = target.image->pointOf(target.snapshot()).file;
  return !target.image->project.frameworks.empty() ||
         hasWord(file.parent_path().filename().string() + ' ' +
                     file.stem().string(),
                 {"test", "tests", "check", "unittest", "testsuite"});
}

/// The value of an option such as --password, or an address with a login.
bool mayBeSecret(const std::string &word, const std::string &before) {
  const auto namesSecret = [](const std::string &option) {
    return hasWord(option,
                   {"pass", "pw", "key", "apikey", "auth", "credentials"},
                   {"password", "passwd", "passphrase", "token", "secret"});
  };
  const std::size_t equals = word.find('=');
  const std::size_t scheme = word.find("://");
  return (equals != std::string::npos && namesSecret(word.substr(0, equals))) ||
         (before.starts_with('-') && before.find('=') == std::string::npos &&
          !word.starts_with('-') && namesSecret(before)) ||
         (scheme != std::string::npos &&
          word.find('@', scheme) != std::string::npos);
}

/// Paths stay, so that the program finds its files, and secrets, so that no
/// input holds them.
Field commandLineOf(const Target &target, const SecretFinder &secrets) {
  constexpr std::uint64_t roomForOptions = 256;
  const Texts &command = target.snapshot().process.command;
  Field field{
      .kind = Field::Kind::CommandLine, .name = "options", .isObserved = true};
  for (std::uint32_t i = 1; i < command.size(); ++i) {
    const std::string path = command[i].substr(startOfPath(command[i]));
    const Surroundings &saved = target.image->surroundingsOf(target.snapshot());
    const Path folder = Path(path).parent_path();
    if (command[i].starts_with('@') || !secrets.find(command[i]).empty() ||
        mayBeSecret(command[i], command[i - 1]) ||
        (!path.empty() && findSavedNode(saved, path)) ||
        (folder.has_relative_path() && findSavedNode(saved, folder)))
      field.keptArguments.push_back(i);
  }
  field.domain.most = encodeCommandLine(field, command).size() + roomForOptions;
  return field;
}

bool isLibrarys(const Target &target, const LibraryScope &library,
                Address address) {
  const Snapshot &snapshot = target.snapshot();
  if (const HeapBlock *block = snapshot.liveBlockAt(address)) {
    if (const auto calls = snapshot.heapCalls.find(block->allocatedBy);
        calls != snapshot.heapCalls.end())
      for (const StackFrame &frame : calls->second)
        if (!isStandardHeader(frame.file))
          return !frame.file.empty() &&
                 library.contains(frame.file, frame.function);
    return false;
  }
  return std::ranges::any_of(snapshot.files, [&](const LoadedFile &file) {
    return std::ranges::any_of(file.bindings,
                               [&](const Binding &binding) {
                                 return address - binding.address <
                                        binding.size;
                               }) &&
           !library.host.hasFile(target.image->sourceFiles[file.source].path);
  });
}

std::vector<AddressRange>
variablesOf(const Target &target, const LibraryScope &library, Address function,
            const std::function<std::set<std::string>(
                const SourceFile &, const std::string &)> &findNames) {
  std::vector<AddressRange> variables;
  for (const LoadedFile &file : target.snapshot().files) {
    const SourceFile &source = target.image->sourceFiles[file.source];
    const auto own =
        std::ranges::find(file.bindings, function, &Binding::address);
    if (function == 0 || own == file.bindings.end() ||
        !library.host.hasFile(source.path))
      continue;
    for (const std::string &name : findNames(source, own->linkageName))
      if (const Binding *variable = findBinding(file, name);
          variable && variable->size > 0)
        variables.push_back(
            {variable->address, variable->address + variable->size});
  }
  return variables;
}

/// 0 if they are not the same. A project may have moved, and a rebuilt program
/// has its constants elsewhere.
std::size_t likeness(const Field &own, const Field &stored) {
  if (own.kind != stored.kind || own.storage != stored.storage)
    return 0;
  if (own.kind != Field::Kind::HostFile)
    return (own.storage == Field::Storage::InPlace
                ? own.name == stored.name && own.domain == stored.domain
                : own.place == stored.place && own.ties == stored.ties)
               ? 1
               : 0;
  if (Path(own.path).filename() != Path(stored.path).filename())
    return 0;
  return std::mismatch(own.path.rbegin(), own.path.rend(), stored.path.rbegin(),
                       stored.path.rend())
             .first -
         own.path.rbegin();
}

void append(CapturedFields &all, CapturedFields more) {
  for (std::size_t i = 0; i < more.layout.size(); ++i)
    all.add(std::move(more.layout[i]), std::move(more.captured[i]));
}

} // namespace

CapturedFields proposeInputs(const Target &target) {
  constexpr std::size_t mostTried = 16;
  const Image &image = *target.image;
  const Snapshot &start = target.snapshot();
  const Surroundings &saved = image.surroundingsOf(start);
  const SecretFinder secrets(image, start);
  CapturedFields fields = proposeDialogue(target, isTestProgram(target));
  // A server's files and options are its owner's, and not its clients'.
  if (isServer(saved.activity)) {
    append(fields, proposeSchedule(target));
    return fields;
  }
  bool isAnyGiven = false;
  for (const HostInput &input : findHostInputs(saved, start.process)) {
    if (fields.layout.size() == mostTried)
      break;
    std::string bytes = image.contentOf(saved.nodes[input.node]);
    if (bytes.size() > maxInputSize / 8 ||
        (bytes.empty() && !S_ISREG(saved.nodes[input.node].status.mode)) ||
        (!input.isGiven &&
         (bytes.starts_with("\177ELF") || !secrets.find(bytes).empty())))
      continue;
    isAnyGiven |= input.isGiven;
    fields.add({.kind = Field::Kind::HostFile,
                .name = "file",
                .isGuess = !input.isGiven,
                .isObserved = true,
                .path = input.path},
               std::move(bytes));
  }
  Field command = commandLineOf(target, secrets);
  // A test's own options only choose among tests, unless it is given a file.
  command.isGuess = isTestProgram(target) || start.process.command.size() == 1;
  if (!fields.layout.empty() || !command.isGuess)
    append(fields, proposeSchedule(target));
  if (isAnyGiven || !command.isGuess)
    fields.add(command, encodeCommandLine(command, start.process.command));
  return fields;
}

CapturedFields
proposeForCall(const Point &point, const Target &target, Program &program,
               const std::function<std::size_t(const SourceFile &)> &indexOf) {
  const SnapshotCall call(*target.image, target.snapshot());
  const Layout &layout = target.plan.layout;
  CapturedFields fields;
  if (std::ranges::none_of(layout, &Field::hasContent) &&
      point.withdrawn.empty()) {
    const LibraryScope library(*target.image, target.snapshot());
    const auto findNames = [&](const SourceFile &source,
                               const std::string &function) {
      return program.findVariables(indexOf(source), function);
    };
    // Discovery has not asked who else had the data, if it saved the call for
    // its output.
    const bool hasOutput =
        std::ranges::count(layout, Field::Kind::Output, &Field::kind) > 0;
    fields = findHeldData(
        point.signature, call,
        {[&](Address address) { return isLibrarys(target, library, address); },
         [&](Address function) {
           return variablesOf(target, library, function, findNames);
         }},
        hasOutput ? Structs::Sources
        : namesParser(baseName(target.plan.point.linkageName))
            ? Structs::All
            : Structs::Buffers);
    append(fields, findUnreadFiles(call));
  }
  // A crash of an inner function is doubtful enough as it is.
  if (!target.plan.isInner)
    append(fields, findPlainNumbers(point.signature, call, layout));
  if (!layout.empty() || !fields.layout.empty())
    append(fields, proposeSchedule(target));
  if (!target.plan.isInner)
    append(fields, findPieces(point.signature, call, layout));
  return fields;
}

std::optional<Field> matchCandidate(const Field &stored, const Target &target) {
  const Field *best = nullptr;
  for (const Field &own : target.candidates.layout)
    if (likeness(own, stored) > (best ? likeness(*best, stored) : 0))
      best = &own;
  if (!best)
    return std::nullopt;
  Field field = stored;
  field.path = best->path;
  field.place = best->place;
  field.keptArguments = best->keptArguments;
  return field;
}

std::optional<std::string> capturedBytesOf(const Field &field,
                                           const Target &target) {
  if (field.kind >= Field::Kind::Pieces)
    return encodeNumber(field, 0);
  if (field.kind == Field::Kind::Dialogue)
    return dialogueOf(target.image->surroundingsOf(target.snapshot()).activity,
                      field.keptArguments);
  if (field.kind == Field::Kind::CommandLine)
    return encodeCommandLine(field, target.snapshot().process.command);
  return capturedBytes(field, SnapshotCall(*target.image, target.snapshot()),
                       field.domain.least);
}

} // namespace invivo
