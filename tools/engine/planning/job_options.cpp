#include "tools/engine/planning/job_options.h"

namespace invivo {

Result<JobOptions> readJobOptions(Command command, Json given) {
  JobOptions job{INVIVO_TRY(readOptions(command, given))};
  if (!job.config.empty()) {
    ConfigFile config = INVIVO_TRY(readConfig(job.config));
    job.pointConfigs = std::move(config.points);
    job.accepted = std::move(config.accepted);
    addOptions(command, config.options, given);
  }
  // A capture's configuration holds for the campaign that follows it too.
  if (job.capture && !job.capture->config.empty()) {
    ConfigFile config = INVIVO_TRY(readConfig(job.capture->config));
    job.accepted.merge(config.accepted);
    addOptions(command, config.options, given);
  }
  static_cast<Options &>(job) = INVIVO_TRY(readOptions(command, given));
  if (!job.seconds && !job.runs)
    job.seconds = job.defaultSeconds;
  if (!job.diff.empty())
    job.change = INVIVO_TRY(readDiff(job.diff));
  return job;
}

} // namespace invivo
