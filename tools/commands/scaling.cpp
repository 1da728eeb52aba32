#include "tools/commands/scaling.h"

namespace invivo::console {

void addMergeOptions(CLI::App &app, api::MergeOptions &options) {
  app.add_option("folder", options.folders,
                 "Campaigns' output folders; only read")
      ->type_name("")
      ->required();
  app.add_option("-o,--output", options.output,
                 "The folder for the result, whose content is kept; required")
      ->type_name("DIR")
      ->required()
      ->check(notEmpty);
  app.add_option("--image", options.images,
                 "One that was fuzzed, if it has moved; repeatable")
      ->type_name("IMAGE")
      ->allow_extra_args(false);
}

void addExportOptions(CLI::App &app,
                      api::Excluding<api::ExportOptions> &options) {
  app.add_option("image", options.image, "A file from invivo-capture")
      ->type_name("")
      ->required();
  app.add_flag("--libfuzzer")
      ->description(
          "Write libFuzzer targets, laid out as for OSS-Fuzz; required")
      ->required();
  app.add_option("-o,--output", options.output,
                 "The folder for the targets; required")
      ->type_name("DIR")
      ->required()
      ->check(notEmpty);
  addPointOptions(app, options.points, options.config,
                  "Export only this point; repeatable");
  addExcludeOption(app, options.exclude);
  addConstraintOption(app, options.constraints);
  addUntilOptions(app, options.until, options.maxSteps, "auto");
  app.add_option("--corpus", options.corpusFolders, "More seeds; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_option("--dict", options.dictionary,
                 "More words, in a libFuzzer or AFL dictionary")
      ->type_name("FILE");
}

int merge(const api::MergeOptions &options, bool wantsJson) {
  const auto results = finish(api::merge(options));
  if (!results || !print(*results, wantsJson))
    return CouldNotRun;
  return results->findings.empty() ? NoFinding : Findings;
}

} // namespace invivo::console
