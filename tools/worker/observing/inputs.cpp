// Which of the files that a program reads are its input.
#include "tools/triage/judge/verdict.h"
#include "tools/worker/observing/observe.h"

namespace invivo::worker {
namespace {

struct Influence {
  std::uint32_t field = 0;
  bool isGiven = false;
  /// The library's blocks that only other content has reached. A locale or a
  /// program's settings give none.
  std::size_t newBlocks = 0;
  bool hasEffect = false;
  Lines varied;
};

Influence measureInfluence(Trial &trial, std::uint32_t index) {
  const Field &field = trial.session.plan.layout[index];
  const std::string &captured = trial.session.captured[index];
  Influence influence{index, !field.isGuess};
  Texts changes = scrambled(captured);
  changes.push_back(captured.empty() ? "text\n"
                                     : captured.substr(0, captured.size() / 2));
  // The roughest first, as it is the likeliest to show something.
  std::ranges::reverse(changes);
  for (const std::string &bytes : changes) {
    const Behaviour changed = trial.run(field, captured, bytes);
    influence.newBlocks += trial.countOnlyIn(changed, trial.unchanged);
    influence.hasEffect |= changed != trial.unchanged;
    trial.addVariedLines(changed, influence.varied);
    if (trial.isSpent() && influence.hasEffect)
      break;
  }
  // Its content may only matter with another option.
  if (influence.isGiven && !influence.hasEffect) {
    influence.hasEffect = trial.session.usesFile(index);
    trial.session.clearCounters();
  }
  return influence;
}

/// A given file that only the host looks at may reach the library by an option.
void keepInputs(std::vector<Influence> &files) {
  constexpr std::size_t mostFiles = 4;
  const auto reachesLibrary = [](const Influence &one) {
    return one.newBlocks > 0 || !one.varied.empty();
  };
  const bool anyReaches = std::ranges::any_of(files, reachesLibrary);
  const bool givenReaches =
      std::ranges::any_of(files, [&](const Influence &one) {
        return one.isGiven && reachesLibrary(one);
      });
  const bool anyIsGiven = std::ranges::any_of(
      files, [](const Influence &one) { return one.isGiven && one.hasEffect; });
  std::erase_if(files, [&](const Influence &one) {
    return !reachesLibrary(one) &&
           (!one.hasEffect ||
            (one.isGiven ? givenReaches : anyReaches || anyIsGiven));
  });
  std::ranges::sort(files, {}, [](const Influence &one) {
    return std::tuple(!one.isGiven, ~one.newBlocks, one.field);
  });
  files.resize(std::min(files.size(), mostFiles));
  // Stored inputs go by position, so a change to the code must not move these.
  std::ranges::sort(files, {}, [&](const Influence &one) {
    return std::tuple(!one.isGiven, !reachesLibrary(one), one.field);
  });
}

/// Of the unchanged run, which was the last.
bool hasHeardPeers(const Trial &trial) {
  return std::ranges::any_of(trial.unchanged.writings.conversation,
                             [](const sandbox::SaidMessage &said) {
                               return said.verb == Verb::Send && said.size > 0;
                             });
}

std::string explainDeafness(Session &session) {
  std::string reason =
      "unchanged, it does not get to its peers' messages here, as " +
      describeEnding(session);
  if (const auto refused = session.execution.refusedCalls(); !refused.empty())
    reason +=
        fmt::format(", after the {} was not carried out",
                    session.redact(describeRefusal(refused.back()).describe()));
  return reason +
         "; turn off what it does first, such as a chroot or a helper "
         "program, or choose the function that takes the data with --point";
}

void addOptions(Trial &trial, bool hasGivenFile, ObserveTask::Answer &answer) {
  const Layout &layout = trial.session.plan.layout;
  Field command = layout.back();
  if (command.kind != Field::Kind::CommandLine ||
      (command.isGuess && !hasGivenFile))
    return;
  if (auto words = findOptions(trial, command, trial.session.captured.back())) {
    command.words = std::move(*words);
    // In the same place for all of the program's runs, which share a corpus.
    answer.fields.emplace(answer.fields.begin() +
                              (answer.fields.empty() ? 0 : 1),
                          layout.size() - 1, command);
  }
}

} // namespace

ObserveTask::Answer observeInputs(Trial &trial) {
  using sandbox::Ending;
  Session &session = trial.session;
  const Layout &layout = session.plan.layout;
  const Behaviour &unchanged = trial.runUnchanged({});
  if (unchanged.ending == Ending::OutOfSteps ||
      session.execution.hasRunOutOfTime())
    finish(Unsuitable{"its whole run is too long to repeat for each input; "
                      "capture a run on a smaller one"});
  if (session.execution.isUnfinished())
    finish(Unsuitable{"it cannot be fuzzed, as " + describeEnding(session)});
  // The self-check says what is wrong with it.
  if (unchanged.hasFaulted())
    return {{{0, layout.front()}}};

  ObserveTask::Answer answer;
  if (layout.front().kind == Field::Kind::Dialogue && hasHeardPeers(trial))
    answer.fields.emplace_back(0, layout.front());
  else if (layout.front().kind == Field::Kind::Dialogue &&
           !layout.front().isGuess)
    finish(Unsuitable{explainDeafness(session)});
  std::vector<Influence> files;
  for (std::uint32_t i = 0; i < layout.size(); ++i)
    if (layout[i].kind == Field::Kind::HostFile &&
        (files.empty() || !trial.isSpent()))
      files.push_back(measureInfluence(trial, i));
  keepInputs(files);
  for (const Influence &file : files) {
    answer.fields.emplace_back(file.field, layout[file.field]);
    mergeLines(answer.varied, file.varied);
  }
  addOptions(trial, std::ranges::any_of(files, &Influence::isGiven), answer);
  if (const auto order =
          std::ranges::find(layout, Field::Kind::Schedule, &Field::kind);
      order != layout.end() && !answer.fields.empty() &&
      dependsOnOrder(trial, *order))
    answer.fields.emplace_back(order - layout.begin(), *order);
  return answer;
}

} // namespace invivo::worker
