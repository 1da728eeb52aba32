#include "tools/libinvivo/client/engine_process.h"
#include "tools/libinvivo/client/trees.h"

#include <invivo/api.h>

namespace invivo::api {
inline namespace v1 {
namespace {

template <class T>
void pass(const wire::Tree &event, const char *name,
          const std::function<void(const T &)> &receiver) {
  if (!receiver || event.at("event") != name)
    return;
  if constexpr (std::is_same_v<T, std::string>)
    receiver(event.at("value").get<std::string>());
  else
    receiver(wire::fromTree<T>(event.at("value")));
}

} // namespace

struct Job::State : EngineProcess {
  using EngineProcess::EngineProcess;
};

struct Starter {
  template <class T, class Options>
  static Task<T> start(const char *operation, const Options &options) {
    using State = typename Task<T>::State;
    try {
      return Task<T>(std::make_unique<State>(operation, wire::toTree(options)));
    } catch (const std::out_of_range &) {
      return Task<T>(std::make_unique<State>(
          "'until' must be one of the values of Until"));
    }
  }
};

Job::Job(std::unique_ptr<State> started) : state(std::move(started)) {}
Job::Job(Job &&other) noexcept = default;
Job &Job::operator=(Job &&other) noexcept = default;
Job::~Job() = default;

bool Job::poll(const Observer &observer, int milliseconds) {
  while (const wire::Tree *event =
             state->next(std::exchange(milliseconds, 0))) {
    if (wire::isLast(*event))
      return true;
    pass(*event, "progress", observer.onProgress);
    pass(*event, "finding", observer.onFinding);
    pass(*event, "note", observer.onNote);
    pass(*event, "captured", observer.onCaptured);
  }
  return false;
}

int Job::descriptor() const { return state->descriptor(); }
void Job::cancel() const { signal(wire::cancel); }
void Job::signal(int number) const { state->signal(number); }

template <class T> Result<T> Task<T>::wait(const Observer &observer) {
  while (!poll(observer, -1)) {
  }
  const wire::Tree &last = *state->next(0);
  if (last.at("event") == "error")
    return Error{last.at("value").get<std::string>()};
  return wire::fromTree<T>(last.at("value"));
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

Task<Capture> capture(const CaptureOptions &options) {
  return Starter::start<Capture>("capture", options);
}

Task<Image> openImage(const ImageOptions &options) {
  return Starter::start<Image>("open_image", options);
}

Task<Replays> replay(const ReplayOptions &options) {
  return Starter::start<Replays>("replay", options);
}

Task<Results> fuzz(const CampaignOptions &options) {
  return Starter::start<Results>("fuzz", options);
}

Task<Check> check(const CheckOptions &options) {
  return Starter::start<Check>("check", options);
}

Task<Results> merge(const MergeOptions &options) {
  return Starter::start<Results>("merge", options);
}

Task<Export> exportLibfuzzer(const ExportOptions &options) {
  return Starter::start<Export>("export_libfuzzer", options);
}

Task<Results> readResults(const FolderOptions &options) {
  return Starter::start<Results>("read_results", options);
}

Task<Reports> writeReports(const FolderOptions &options) {
  return Starter::start<Reports>("write_reports", options);
}

Task<Done> debug(const ReplayOptions &options) {
  return Starter::start<Done>("debug", options);
}

Task<Capture> capture(const Excluding<CaptureOptions> &options) {
  return Starter::start<Capture>("capture", options);
}

Task<Replays> replay(const Excluding<ReplayOptions> &options) {
  return Starter::start<Replays>("replay", options);
}

Task<Results> fuzz(const Excluding<CampaignOptions> &options) {
  return Starter::start<Results>("fuzz", options);
}

Task<Check> check(const Excluding<CheckOptions> &options) {
  return Starter::start<Check>("check", options);
}

Task<Export> exportLibfuzzer(const Excluding<ExportOptions> &options) {
  return Starter::start<Export>("export_libfuzzer", options);
}

Task<Done> debug(const Excluding<ReplayOptions> &options) {
  return Starter::start<Done>("debug", options);
}

Task<Ranking> rankPoints(const std::string &path) {
  return Starter::start<Ranking>("rank_points", ImageOptions{path});
}

Task<Done> findDebugger() {
  return Starter::start<Done>("find_debugger", Done());
}

} // namespace v1
} // namespace invivo::api
