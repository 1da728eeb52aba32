#include "tools/libinvivo/keys.h"
#include "tools/model/options/option_table.h"
#include "tools/protocol/engine_process.h"

namespace invivo::api {
inline namespace v1 {
namespace {

template <class T>
void pass(const Json &event, const char *name,
          const std::function<void(const T &)> &receiver) {
  if (receiver && event.at("event") == name)
    receiver(fromJson<T>(event.at("value")));
}

/// The members that differ from their defaults.
template <class T> Json givenIn(const T &options) {
  const Json usual = toJson(T());
  const Json all = toJson(options);
  Json given = Json::object();
  for (const auto &[key, value] : all.items())
    if (value != usual.at(key))
      given[key] = value;
  if constexpr (std::same_as<T, CampaignOptions>)
    if (options.capture)
      given["capture"] = givenIn(*options.capture);
  return given;
}

invivo::Result<> addNamed(Json &given, Command command, const std::string &name,
                          const std::string &text) {
  for (const Option &option : allOptions())
    if (const Flag *flag = option.flagOf(command);
        flag && flag->name.ends_with("--" + name))
      return option.set(given, text).map_error([&](const invivo::Error &error) {
        return fail("'{}': {}", name, error.message).value();
      });
  if (given.contains("capture"))
    return addNamed(given["capture"], command::Capture, name, text);
  return fail("this job has no option '{}'; its command's --help lists them",
              name);
}

} // namespace

struct Job::State : EngineProcess {
  using EngineProcess::EngineProcess;
};

struct Starter {
  template <class T, class Given>
  static Task<T> start(const char *operation, Command command,
                       const Given &options, const Named &named) try {
    Json given = givenIn(options);
    for (const auto &[name, text] : named)
      if (const auto added = addNamed(given, command, name, text); !added)
        return Task<T>(
            std::make_unique<typename Task<T>::State>(added.error().message));
    return Task<T>(
        std::make_unique<typename Task<T>::State>(operation, std::move(given)));
  } catch (const std::out_of_range &) {
    return Task<T>(std::make_unique<typename Task<T>::State>(
        "'until' must be one of the values of Until"));
  }
};

Job::Job(std::unique_ptr<State> started) : state(std::move(started)) {}
Job::Job(Job &&other) noexcept = default;
Job &Job::operator=(Job &&other) noexcept = default;
Job::~Job() = default;

bool Job::poll(const Observer &observer, int milliseconds) {
  while (const Json *event = state->next(std::exchange(milliseconds, 0))) {
    if (wire::isLast(*event))
      return true;
    pass(*event, "progress", observer.onProgress);
    pass(*event, "finding", observer.onFinding);
    pass(*event, "note", observer.onNote);
    pass(*event, "captured", observer.onCaptured);
  }
  return false;
}

std::string Job::event() const { return state->eventText(); }
int Job::descriptor() const { return state->descriptor(); }
void Job::cancel() const { signal(wire::cancel); }
void Job::signal(int number) const { state->signal(number); }

template <class T> Result<T> Task<T>::wait(const Observer &observer) {
  while (!poll(observer, -1)) {
  }
  const Json &last = *state->next(0);
  if (last.at("event") == "error")
    return Error{last.at("value").get<std::string>()};
  return fromJson<T>(last.at("value"));
}

template class Task<Capture>;
template class Task<Image>;
template class Task<Ranking>;
template class Task<Replays>;
template class Task<Results>;
template class Task<Check>;
template class Task<Reports>;
template class Task<Export>;
template class Task<Done>;

const char *version() { return INVIVO_VERSION; }

// NOLINTBEGIN(bugprone-macro-parentheses): they are types.
#define INVIVO_JOB(Answer, function, Given, Takes)                             \
  Task<Answer> function(const Given &options, const Named &named) {            \
    return Starter::start<Answer>(snakeCase(#function).c_str(),                \
                                  command::Takes, options, named);             \
  }                                                                            \
  Task<Answer> function(const Given &options) { return function(options, {}); }
// NOLINTEND(bugprone-macro-parentheses)

INVIVO_JOB(Capture, capture, CaptureOptions, Capture)
INVIVO_JOB(Image, openImage, ImageOptions, Inspect)
INVIVO_JOB(Replays, replay, ReplayOptions, Replay)
INVIVO_JOB(Results, fuzz, CampaignOptions, JitFuzz)
INVIVO_JOB(Check, check, CheckOptions, Check)
INVIVO_JOB(Results, merge, MergeOptions, Merge)
INVIVO_JOB(Export, exportLibfuzzer, ExportOptions, Export)
INVIVO_JOB(Results, readResults, FolderOptions, Report)
INVIVO_JOB(Reports, writeReports, FolderOptions, Report)
INVIVO_JOB(Done, debug, ReplayOptions, Replay)

Task<Ranking> rankPoints(const std::string &path) {
  return Starter::start<Ranking>("rank_points", command::Points,
                                 ImageOptions{path}, {});
}

Task<Done> findDebugger() {
  return Starter::start<Done>("find_debugger", command::Replay, Done(), {});
}

} // namespace v1
} // namespace invivo::api
