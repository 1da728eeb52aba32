#include "tools/engine/operations.h"

#include "tools/engine/jobs/merge/merge.h"
#include "tools/engine/new_code/new_code.h"
#include "tools/engine/planning/describe.h"
#include "tools/model/formats/campaign_files.h"
#include "typesys/support/text.h"

#include <csignal>

namespace invivo::engine {

namespace {

/// One operation under way.
struct Call {
  Client &client;
  JobOptions options;

  HostLink
  linkToHost(const std::function<void(const Json &)> &onCaptured) const {
    return {client.streams, [this] { return client.takeSignal(); },
            [this, onCaptured](const CaptureResult &result, const Path &image) {
              // Ctrl-C may have ended the host before it reached us, and must
              // not end the campaign too.
              client.forget(SIGINT);
              onCaptured(answerOf(result, image));
            }};
  }

  Result<Json> resultsOf(Summary summary) const {
    return answerOf(INVIVO_TRY(readResults(options.output, std::move(summary))),
                    options.code);
  }
};

Result<Json> runCapture(Call &call) {
  Json answer;
  INVIVO_TRY(captureHost(
      call.options,
      call.linkToHost([&](const Json &captured) { answer = captured; })));
  return answer;
}

Result<Json> runFuzz(Call &call) {
  JobOptions &options = call.options;
  if (options.images.empty() == !options.capture)
    return fail("give either 'images' or 'capture', to say what to fuzz");
  if (options.output.empty())
    options.output = "invivo-out";
  const auto tell = [&](const char *event, const Json &value) {
    call.client.send(wire::event(event, value));
  };
  options.onProgress = [&](const Progress &progress) {
    tell("progress", toJson(progress));
  };
  options.onFinding = [&](const SavedFinding &finding) {
    tell("finding", answerOf(finding, options.output));
  };
  std::optional<AfterCapture> captured;
  if (options.capture) {
    JobOptions &capture = *options.captureJob;
    capture.onNote = options.onNote;
    captured = INVIVO_TRY(captureForCampaign(
        capture, options, call.linkToHost(std::bind_front(tell, "captured"))));
  }
  return call.resultsOf(
      INVIVO_TRY(runCampaign(options, captured ? &*captured : nullptr)));
}

Result<Json> runOpenImage(Call &call) {
  Image image = INVIVO_TRY(Image::open(call.options.image));
  INVIVO_TRY(takeNewCode({&image, 1}, call.options.code, call.options.onNote));
  return answerOf(INVIVO_TRY(inspect(image)));
}

Result<Json> runRankPoints(Call &call) {
  return answerOf(INVIVO_TRY(rankPoints(call.options.image)));
}

Result<Json> runReplay(Call &call) {
  const std::vector<Replay> replays = INVIVO_TRY(replayInputs(call.options));
  return answerOf(std::vector<ReplayResult>(replays.begin(), replays.end()));
}

Result<Json> runFindDebugger(Call & /*call*/) {
  INVIVO_TRY(checkGdb());
  return Json::object();
}

Result<Json> runDebug(Call &call) {
  INVIVO_TRY(checkGdb());
  const Replay replay = INVIVO_TRY(replayInputs(call.options)).front();
  if (!replay.finding)
    return fail("gdb is not started, as there is no fault to stop at");
  INVIVO_TRY(debugInGdb(replay, call.client.streams));
  return Json::object();
}

Result<Json> runCheck(Call &call) {
  // Each input has its own plan.
  call.options.pointConfigs.clear();
  return answerOf(INVIVO_TRY(checkRegression(call.options)));
}

Result<Json> runMerge(Call &call) {
  return call.resultsOf(INVIVO_TRY(mergeFolders(call.options)));
}

Result<Json> runExport(Call &call) {
  return answerOf(INVIVO_TRY(exportTargets(call.options)));
}

Result<Json> runReadResults(Call &call) {
  Json answer = answerOf(INVIVO_TRY(readResults(call.options.folder)), {});
  answer["json"] = INVIVO_TRY(
      readFile(call.options.folder / "summary.json", largestSummary));
  return answer;
}

Result<Json> runWriteReports(Call &call) {
  return answerOf(
      INVIVO_TRY(writeReports(call.options.folder, call.options.sourceRoot)));
}

struct Operation {
  const char *name;
  /// Whose options it takes.
  Command command;
  Result<Json> (*run)(Call &);
  const char *requiredPath = nullptr;
};

constexpr std::array operations = {
    Operation{"capture", command::Capture, runCapture},
    Operation{"check", command::Check, runCheck, "folder"},
    Operation{"debug", command::Replay, runDebug, "image"},
    Operation{"export_libfuzzer", command::Export, runExport, "image"},
    Operation{"find_debugger", command::Replay, runFindDebugger},
    Operation{"fuzz", command::JitFuzz, runFuzz},
    Operation{"merge", command::Merge, runMerge},
    Operation{"open_image", command::Inspect, runOpenImage, "image"},
    Operation{"rank_points", command::Points, runRankPoints, "image"},
    Operation{"read_results", command::Report, runReadResults, "folder"},
    Operation{"replay", command::Replay, runReplay, "image"},
    Operation{"write_reports", command::Report, runWriteReports, "folder"}};

} // namespace

Result<Json> perform(const std::string &name, const Json &options,
                     Client &client) {
  const auto *operation = std::ranges::find(operations, name, &Operation::name);
  if (operation == operations.end()) {
    Texts names;
    std::ranges::transform(operations, std::back_inserter(names),
                           &Operation::name);
    return fail("there is no operation '{}'; choose from: {}", name,
                joined(names));
  }
  if (operation->requiredPath && options.is_object() &&
      !options.contains(operation->requiredPath))
    return fail("'{}' is missing; give its path", operation->requiredPath);
  // An unset variable must not silently stand for the default.
  for (const char *key : {"image", "output"})
    if (options.is_object() && options.value(key, Json()) == Json(""))
      return fail("'{}' is empty; give a path", key);
  Call call{client, INVIVO_TRY(readJobOptions(operation->command, options))};
  call.options.onNote = [&](const std::string &text) { client.note(text); };
  call.options.isCancelled = [&] { return client.hasCancelled(); };
  return operation->run(call);
}

} // namespace invivo::engine
