// A finding as a change to a call that really happened.
#include "sandbox/loading/boot.h"
#include "tools/triage/triage.h"
#include "typesys/inputs/command_line.h"
#include "typesys/inputs/dialogue.h"
#include "typesys/inputs/difference.h"
#include "typesys/inputs/minimiser.h"
#include "typesys/support/text.h"

namespace invivo::worker {
namespace {

constexpr std::size_t mostBytes = 64;
constexpr std::size_t mostHunks = 12;

/// As in C, but bytes are never taken for the characters that they might spell.
std::string literal(std::string_view bytes, std::size_t limit) {
  std::string text = "\"";
  for (const unsigned char byte : bytes.substr(0, limit))
    text += byte == '\n'                  ? "\\n"
            : byte == '"' || byte == '\\' ? fmt::format("\\{:c}", byte)
            : byte >= ' ' && byte <= '~'  ? fmt::format("{:c}", byte)
            : byte == '\t'                ? "\\t"
            : byte == '\r'                ? "\\r"
                                          : fmt::format("\\x{:02x}", byte);
  return text + (bytes.size() > limit ? "\"..." : "\"");
}

std::string subjectOf(const Field &field) {
  if (field.kind == Field::Kind::Output)
    return fmt::format("len({})", field.name);
  if (field.kind == Field::Kind::StandardInput ||
      field.path == fmt::format("{}0", descriptorFolder))
    return "standard input";
  if (field.kind == Field::Kind::HostFile)
    return "the content of " + Path(field.path).filename().string();
  if (field.kind == Field::Kind::Dialogue)
    return "the dialogue";
  if (field.kind == Field::Kind::Schedule)
    return "the order of the threads (0 for the usual one)";
  if (field.kind == Field::Kind::Pieces)
    return "the bytes in each call (0 for all in one)";
  return field.isExternal() ? "the content of " + field.name : field.name;
}

std::string numberOf(const Field &field, std::string_view bytes) {
  return formatNumber(field.format(),
                      field.format().numberOf(decodeNumber(field, bytes)));
}

/// The arguments that give its length.
Texts lengthsOf(const Field &field) {
  Texts names;
  for (const Tie &tie : field.ties)
    if (tie.measure == Tie::Measure::Length && !tie.name.empty())
      names.push_back(tie.name);
  return names;
}

std::string lengthOf(const Field &field, std::string_view bytes) {
  return field.hasContent() ? std::to_string(bytes.size() / field.elementSize)
                            : numberOf(field, bytes);
}

std::string withSize(std::string_view bytes, std::size_t limit) {
  return fmt::format("{} ({})", literal(bytes, limit),
                     counted(bytes.size(), "byte"));
}

std::string describeStretch(std::string_view bytes) {
  constexpr std::size_t limit = mostBytes / 2;
  return bytes.empty()          ? ""
         : bytes.size() > limit ? withSize(bytes, limit)
                                : literal(bytes, limit);
}

std::string describeCommand(Session &session, const Field &field,
                            std::string_view bytes) {
  Texts words =
      decodeCommandLine(field, bytes, session.snapshot.process.command);
  for (std::string &word : words)
    word = shellWord(session.redact(word));
  return joined(words, " ");
}

void addChanges(const Field &field, std::string_view captured,
                std::string_view bytes, std::vector<ArgumentChange> &changes) {
  Texts numbers = lengthsOf(field);
  if (field.hasContent()) {
    const std::vector<Hunk> hunks = findHunks(captured, bytes);
    for (const Hunk &hunk :
         std::span(hunks).first(std::min(hunks.size(), mostHunks)))
      changes.push_back(
          {subjectOf(field), hunk.at,
           describeStretch(captured.substr(hunk.at, hunk.removed)),
           describeStretch(hunk.inserted)});
    if (hunks.size() > mostHunks)
      changes.back().more = hunks.size() - mostHunks;
  } else {
    numbers.insert(numbers.begin(), subjectOf(field));
  }
  for (const std::string &name : numbers)
    if (lengthOf(field, captured) != lengthOf(field, bytes))
      changes.push_back({name, std::nullopt, lengthOf(field, captured),
                         lengthOf(field, bytes)});
}

std::string describeStep(const DialogueStep &step) {
  return step.verb == Verb::Send    ? fmt::format("peer {} sends", step.peer)
         : step.verb == Verb::Reply ? fmt::format("peer {} is sent", step.peer)
         : step.verb == Verb::Wait  ? "the peers"
                                    : fmt::format("peer {}", step.peer);
}

/// `size` is that of the whole message.
std::string valueOf(const DialogueStep &step, std::size_t size) {
  if (step.verb == Verb::Wait)
    return fmt::format("wait for {} s", step.peer);
  if (step.verb == Verb::Close || step.verb == Verb::Reset)
    return step.verb == Verb::Close ? "closes" : "resets the connection";
  return withSize(std::string(step.bytes).append(size - step.bytes.size(), ' '),
                  mostBytes);
}

/// Of the last execution. Its end matters most.
void addConversation(std::vector<ArgumentValue> &arguments) {
  constexpr std::size_t mostShown = 24;
  const std::vector<sandbox::SaidMessage> all = sandbox::collectConversation();
  if (all.size() > mostShown)
    arguments.push_back(
        {"not shown", counted(all.size() - mostShown, "earlier step")});
  for (const auto &said :
       std::span(all).last(std::min(all.size(), mostShown))) {
    const DialogueStep step{said.verb, said.peer, said.bytes};
    arguments.push_back({describeStep(step), valueOf(step, said.size)});
  }
}

/// Each step stands for the next captured one that is the same, or else for the
/// next of its kind.
void addDialogueChanges(std::string_view captured, std::string_view bytes,
                        std::vector<ArgumentChange> &changes) {
  const Dialogue before = decodeDialogue(captured);
  const Dialogue after = decodeDialogue(bytes);
  auto next = before.begin();
  const auto nameOfNext = [&] {
    return fmt::format("step {} of the dialogue", next - before.begin() + 1);
  };
  const auto removeUpTo = [&](Dialogue::const_iterator end) {
    if (next != end)
      changes.push_back({nameOfNext(), std::nullopt,
                         end - next == 1 ? "it"
                                         : fmt::format("all up to step {}",
                                                       end - before.begin())});
    next = end;
  };
  for (auto step = after.begin(); step != after.end(); ++step) {
    if (const auto same = std::find(next, before.end(), *step);
        same != before.end()) {
      removeUpTo(same);
      ++next;
    } else if (next != before.end() && next->verb == step->verb &&
               next->peer == step->peer &&
               std::find(step, after.end(), *next) == after.end()) {
      addChanges({.name = nameOfNext()}, next->bytes, step->bytes, changes);
      ++next;
    } else {
      changes.push_back({nameOfNext(), std::nullopt, "",
                         fmt::format("[{} {}]", describeStep(*step),
                                     valueOf(*step, step->bytes.size()))});
    }
  }
  removeUpTo(before.end());
  if (changes.size() > mostHunks) {
    changes[mostHunks - 1].more += changes.size() - mostHunks;
    changes.resize(mostHunks);
  }
}

} // namespace

void describeArguments(Session &session, std::string_view input,
                       MaybeInput nearest, FaultyCall &call) {
  call.kind = FaultyCall::Kind::Fuzzed;
  call.isOfNearestInput = nearest.has_value();
  const Texts given = fieldsOf(session.plan.layout, input, session.captured);
  const Texts nearer =
      fieldsOf(session.plan.layout, nearest.value_or(input), session.captured);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Field &field = session.plan.layout[i];
    const std::string &captured = session.captured[i];
    if (field.kind == Field::Kind::CommandLine) {
      call.arguments.push_back(
          {"the command", describeCommand(session, field, given[i])});
      if (nearer[i] != captured)
        call.changes.push_back({"the command", std::nullopt,
                                describeCommand(session, field, captured),
                                describeCommand(session, field, nearer[i])});
      continue;
    }
    if (field.kind == Field::Kind::Dialogue) {
      // That execution has ended at the block's allocation.
      if (session.execution.hasFault(sandbox::Fault::Leak))
        session.run(input);
      addConversation(call.arguments);
      addDialogueChanges(captured, nearer[i], call.changes);
      continue;
    }
    if (i > 0 && field.isObserved && given[i] == captured &&
        nearer[i] == captured)
      continue;
    call.arguments.push_back(
        {subjectOf(field), field.hasContent() ? withSize(given[i], mostBytes)
                                              : numberOf(field, given[i])});
    for (const std::string &name : lengthsOf(field))
      call.arguments.push_back({name, lengthOf(field, given[i])});
    addChanges(field, captured, nearer[i], call.changes);
  }
  for (ArgumentValue &argument : call.arguments)
    argument.value = session.redact(argument.value);
  for (ArgumentChange &change : call.changes) {
    change.before = session.redact(change.before);
    change.after = session.redact(change.after);
  }
}

} // namespace invivo::worker
