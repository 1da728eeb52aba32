#include "tools/engine/planning/job_options.h"

namespace invivo {

Result<JobOptions> readJobOptions(Command command, Json given) {
  JobOptions job{INVIVO_TRY(readOptions(command, given))};
  if (!job.config.empty()) {
    ConfigFile config = INVIVO_TRY(readConfig(job.config));
    job.pointConfigs = std::move(config.points);
    job.accepted = std::move(config.accepted);
    job.configured = std::move(config.options);
    addOptions(command, job.configured, given);
  }
  // A capture's configuration holds for the campaign that follows it too. It is
  // read only once, since it may be a pipe.
  if (job.capture) {
    job.captureJob = std::make_shared<JobOptions>(
        INVIVO_TRY(readJobOptions(command::Capture, given.at("capture"))));
    job.accepted.merge(job.captureJob->accepted);
    addOptions(command, job.captureJob->configured, given);
  }
  static_cast<Options &>(job) = INVIVO_TRY(readOptions(command, given));
  if (!job.seconds && !job.runs)
    job.seconds = job.defaultSeconds;
  if (!job.diff.empty())
    job.change = INVIVO_TRY(readDiff(job.diff));
  return job;
}

} // namespace invivo
