#include "tools/commands/console/jobs.h"

#include "tools/commands/console/progress_display.h"
#include "tools/model/finding.h"
#include "typesys/support/text.h"

#include <sstream>
#include <unistd.h>

namespace invivo::console {

namespace {

bool printResult(const Json &result, const Invocation &given) {
  return print(result.at(given.wantsJson() ? "json" : "text"));
}

int statusOf(const std::optional<Json> &result, const Invocation &given) {
  if (!result || !printResult(*result, given))
    return CouldNotRun;
  // A list of them, or their number.
  const Json findings = result->value("findings", Json());
  return findings.empty() || findings == 0 ? NoFinding : Findings;
}

bool counts(const Json &finding) {
  return !finding.is_null() && fromJson<SavedFinding>(finding).counts();
}

void sayWhatIsSaved(const Json &capture) {
  Texts saved;
  std::size_t seeds = 0;
  for (const Json &point : capture.at("points")) {
    saved.push_back(counted(point.at("snapshots"), "call") + " of " +
                    point.at("function").get<std::string>());
    seeds += point.at("seeds").get<std::size_t>();
  }
  say(fmt::format("saved {} in '{}' ({:.1f} MB)", joined(saved),
                  capture.at("image").get<std::string>(),
                  capture.at("image_bytes").get<double>() / megabyte));
  if (seeds > 0)
    say(fmt::format("kept the arguments of {} as seeds",
                    counted(seeds, "more call")));
}

/// The host's bytes, escaped if they go to a terminal.
std::string hostsText(const std::string &bytes, int descriptor) {
  if (isatty(descriptor) == 0)
    return bytes;
  std::string text;
  std::istringstream lines(bytes);
  for (std::string line; std::getline(lines, line);)
    text += printable(line) + '\n';
  return text;
}

/// Standard output is the host's, so that it can be compared with a real run's.
bool showWritings(const Json &replay, const std::string &verdict) {
  show(hostsText(replay.at("errors"), STDERR_FILENO));
  if (!print(hostsText(replay.at("output"), STDOUT_FILENO)))
    return false;
  if (const Texts refused = replay.at("refused_calls"); !refused.empty())
    say("this may differ from the real run, as these system calls were not "
        "carried out: " +
        joined(refused));
  if (!replay.at("finding").is_null())
    return print(verdict);
  show(verdict);
  return true;
}

bool canDebug(const Invocation &given) {
  const std::size_t inputs = given.options.value("inputs", Json()).size();
  if (given.wantsJson())
    say("--gdb excludes --json; leave one out");
  else if (inputs > 1)
    say(fmt::format("--gdb takes one input, and {} were given; choose one",
                    inputs));
  return !given.wantsJson() && inputs <= 1 &&
         runJob("find_debugger", Json::object());
}

bool debug(const Invocation &given, const Json &replay) {
  if (replay.at("finding").is_null()) {
    say("gdb is not started, as there is no fault to stop at");
    return true;
  }
  setHostRunning(true);
  // The replay has said the same notes.
  return runJob("debug", given.options,
                [](const std::string &, const Json &) { return true; })
      .has_value();
}

} // namespace

int runAndPrint(const char *operation, const Invocation &given) {
  return statusOf(runJob(operation, given.options), given);
}

int capture(const Invocation &given) {
  setHostRunning(true);
  const auto result = runJob("capture", given.options);
  if (!result)
    return CaptureFailed;
  sayWhatIsSaved(*result);
  return result->at("host_status");
}

int fuzz(const Invocation &given) {
  ProgressDisplay progress;
  const auto handle = [&](const std::string &event, const Json &value) {
    if (event == "progress")
      progress.show(fromJson<Progress>(value));
    else
      progress.clear();
    if (event == "finding" && counts(value))
      show(value.at("report").get<std::string>() + '\n');
    if (event == "captured") {
      setHostRunning(false);
      progress = {};
      sayWhatIsSaved(value);
    }
    return false;
  };
  setHostRunning(given.options.contains("capture"));
  return statusOf(runJob("fuzz", given.options, handle), given);
}

int captureAndFuzz(const Invocation &given) {
  // With --json, standard output is for the result alone.
  Invocation campaign{{{"default_seconds", usualSeconds},
                       {"capture", {{"diverts_output", given.wantsJson()}}}},
                      given.switches};
  addOptions(command::RunCapture, given.options, campaign.options["capture"]);
  addOptions(command::Run, given.options, campaign.options);

  return fuzz(campaign);
}

int replay(const Invocation &given) {
  const bool wantsGdb = given.switches.contains("--gdb");
  const auto result = wantsGdb && !canDebug(given)
                          ? std::nullopt
                          : runJob("replay", given.options);
  if (!result)
    return CouldNotRun;
  const Json &replays = result->at("replays");
  const bool isShown = replays[0].at("output").is_null() || given.wantsJson()
                           ? printResult(*result, given)
                           : showWritings(replays[0], result->at("text"));
  if (!isShown || (wantsGdb && !debug(given, replays[0])))
    return CouldNotRun;
  bool found = false;
  for (const Json &one : replays) {
    const Json &finding = one.at("finding");
    if (const std::string reason =
            finding.is_null() ? "" : finding.at("acceptance");
        !reason.empty())
      say(fmt::format("'{}' is accepted: {}",
                      one.at("input").get<std::string>(), reason));
    found |= counts(finding);
  }
  return found ? Findings : NoFinding;
}

int check(const Invocation &given) {
  const auto result = runJob("check", given.options);
  if (!result || !printResult(*result, given))
    return CouldNotRun;
  for (const Json &list : {result->at("remaining"), result->at("added")})
    if (std::any_of(list.begin(), list.end(), counts))
      return Findings;
  return result->at("undecided").empty() ? NoFinding : CouldNotRun;
}

} // namespace invivo::console
