// invivo: the whole job in one step, and the commands that work on its files.
#include "tools/commands/capturing.h"
#include "tools/commands/fuzzing.h"
#include "tools/commands/lsp/server.h"
#include "tools/commands/replaying.h"
#include "tools/commands/scaling.h"

#include <fmt/core.h>

namespace invivo::console {
namespace {

template <class Options> Options withBudget(Options options) {
  constexpr double usualSeconds = 60;
  if (!options.seconds && !options.runs)
    options.seconds = usualSeconds;
  return options;
}

constexpr const char *statuses = "Exits with 0 for no finding, 1 for findings, "
                                 "and 2 if it could not do the job.";

class Commands {
public:
  void define(CLI::App &app) {
    app.description("Fuzzes a library through a program that uses it. See also "
                    "invivo-cc,\ninvivo-capture and invivo-jit-fuzz.");
    app.footer("Example:\n  invivo run -- ./test-parse photo.jpg");
    app.require_subcommand(1);

    CLI::App &run = add(
        app, "run", "Captures a program, fuzzes it and reports",
        "With neither --time nor --runs, it fuzzes for 60 seconds. Exits with "
        "0 for no\nfinding, 1 for findings, and 2 if it could not do the job.",
        "-- ./test-parse photo.jpg", [this] { return captureAndFuzz(); });
    addFuzzOptions(run, fuzzing);
    addCaptureOptions(run, capturing);

    addImage(
        add(app, "points",
            "Ranks the points, and prints them as a configuration", "",
            "exif.ivi > invivo.toml",
            [this] { return showResult(api::rankPoints(replaying.image)); }),
        "An image, or a program or library built with invivo-cc");
    addImage(
        add(app, "inspect", "Shows what an image holds", "", "exif.ivi",
            [this] { return showResult(api::openImage({replaying.image})); }));

    CLI::App &report = add(
        app, "report", "Writes report.html, findings.sarif and lcov.info again",
        statuses, "out", [this] { return writeReports(); });
    report.add_option("folder", reporting.folder, "A campaign's output folder")
        ->type_name("")
        ->required();
    addSourceRootOption(report, reporting.sourceRoot);
    addJson(report);

    CLI::App &replay =
        add(app, "replay", "Runs inputs again and prints their reports",
            statuses, "exif.ivi out/findings/3fa1c2d9/input",
            [this] { return console::replay(replaying, wantsJson); });
    addImage(replay);
    addReplayOptions(replay, replaying);

    CLI::App &check = add(
        app, "check", "Says which findings new code fixes, keeps or adds",
        "Runs the folder's findings and corpus, and changes nothing in it. "
        "Exits with 1\nif a finding remains or is new, else with 2 if an input "
        "could not be run, and\nelse with 0.",
        "out --code libexif/.libs/libexif.so",
        [this] { return console::check(checking, wantsJson); });
    addCheckOptions(check, checking);
    addJson(check);

    CLI::App &merge =
        add(app, "merge", "Joins output folders into one that can be resumed",
            statuses, "-o out shards/*",
            [this] { return console::merge(merging, wantsJson); });
    addMergeOptions(merge, merging);
    addJson(merge);

    CLI::App &exporter = add(
        app, "export", "Writes a fuzz target for each point, which runs alone",
        "A target holds the captured program's memory and files, secrets "
        "included.\n\nExits with 0 if it wrote a target, and else with 2.",
        "--libfuzzer exif.ivi -o targets",
        [this] { return showResult(api::exportLibfuzzer(exporting)); });
    addExportOptions(exporter, exporting);
    addJson(exporter);

    addServerOptions(add(
        app, "lsp", "Serves an editor, as a language server",
        "It speaks on standard input and output. Paths start from the editor's "
        "project.\nWith neither --time nor --runs, a campaign lasts 60 "
        "seconds.",
        "--time 300 --jobs 4",
        [this] { return lsp::serve(withBudget(serving)); }));
  }

  std::function<int()> chosen;

private:
  CLI::App &add(CLI::App &app, const char *name, const char *description,
                const std::string &remark, const char *example,
                const std::function<int()> &action) {
    CLI::App &command = *app.add_subcommand(name, description);
    command.footer(fmt::format("{}{}Example:\n  invivo {} {}", remark,
                               remark.empty() ? "" : "\n\n", name, example));
    command.set_version_flag("--version",
                             fmt::format("invivo {}", api::version()));
    return *command.callback([this, action] { chosen = action; });
  }

  void addServerOptions(CLI::App &command) {
    command
        .add_option("image", serving.images,
                    "Files from invivo-capture (default: all in the project)")
        ->type_name("");
    serving.output.clear();
    command
        .add_option("-o,--output", serving.output,
                    "The folder for the results (default: each image's own)")
        ->type_name("DIR");
    addCodeOption(command, serving.code);
    addConfigOption(command, serving.config);
    addExcludeOption(command, serving.exclude);
    addCampaignOptions(command, serving);
    command.add_flag("--stdio")->description("Ignored; some editors pass it");
  }

  void addJson(CLI::App &command) {
    command.add_flag("--json", wantsJson, "Print the result as JSON");
  }

  void addImage(CLI::App &command,
                const char *help = "A file from invivo-capture") {
    command.add_option("image", replaying.image, help)
        ->type_name("")
        ->required();
    addJson(command);
  }

  template <class T> int showResult(api::Task<T> task) const {
    const api::Result<T> result = finish(std::move(task));
    return result && print(*result, wantsJson) ? NoFinding : CouldNotRun;
  }

  int captureAndFuzz() {
    capturing.divertsOutput = fuzzing.wantsJson;
    fuzzing.capture = capturing;
    return fuzz(withBudget(fuzzing));
  }

  int writeReports() const {
    const auto reports = finish(api::writeReports(reporting));
    if (!reports || !print(*reports, wantsJson))
      return CouldNotRun;
    return reports->findings > 0 ? Findings : NoFinding;
  }

  bool wantsJson = false;
  api::CaptureOptions capturing;
  FuzzOptions fuzzing;
  ReplayOptions replaying;
  api::Excluding<api::CheckOptions> checking;
  api::MergeOptions merging;
  api::Excluding<api::ExportOptions> exporting;
  api::Excluding<api::CampaignOptions> serving;
  api::FolderOptions reporting;
};

} // namespace
} // namespace invivo::console

int main(int count, char **arguments) {
  using namespace invivo::console;
  Commands commands;
  return runCommand(
      "invivo", count, arguments, CouldNotRun,
      [&](CLI::App &app) { commands.define(app); },
      [&] { return commands.chosen(); });
}
