#include "tools/commands/console/jobs.h"
#include "tools/commands/lsp/server.h"

int main(int count, char **arguments) {
  using namespace invivo;
  using namespace console;
  const auto job = [](const char *operation) {
    return std::bind_front(runAndPrint, operation);
  };
  const std::vector<CommandLine> subcommands = {
      {"run",
       "Captures a program, fuzzes it and reports",
       "With neither --time nor --runs, it fuzzes for 60 seconds. Exits with 0 "
       "for no\nfinding, 1 for findings, and 2 if it could not do the job.",
       "-- ./test-parse photo.jpg",
       command::Run | command::RunCapture,
       {jsonSwitch},
       captureAndFuzz},
      {"points",
       "Ranks the points, and prints them as a configuration",
       "",
       "exif.ivi > invivo.toml",
       command::Points,
       {jsonSwitch},
       job("rank_points")},
      {"inspect",
       "Shows what an image holds",
       "",
       "exif.ivi",
       command::Inspect,
       {jsonSwitch},
       job("open_image")},
      {"report",
       "Writes report.html, findings.sarif and lcov.info again",
       statuses,
       "out",
       command::Report,
       {jsonSwitch},
       job("write_reports")},
      {"replay",
       "Runs inputs again and prints their reports",
       statuses,
       "exif.ivi out/findings/3fa1c2d9/input",
       command::Replay,
       {jsonSwitch, {"--gdb", "Then stop at the fault in gdb"}},
       replay},
      {"check",
       "Says which findings new code fixes, keeps or adds",
       "Runs the folder's findings and corpus, and changes nothing in it. "
       "Exits with 1\nif a finding remains or is new, else with 2 if an input "
       "could not be run, and\nelse with 0.",
       "out --code libexif/.libs/libexif.so",
       command::Check,
       {jsonSwitch},
       check},
      {"merge",
       "Joins output folders into one that can be resumed",
       statuses,
       "-o out shards/*",
       command::Merge,
       {jsonSwitch},
       job("merge")},
      {"export",
       "Writes a fuzz target for each point, which runs alone",
       "A target holds the captured program's memory and files, secrets "
       "included.\n\nExits with 0 if it wrote a target, and else with 2.",
       "--libfuzzer exif.ivi -o targets",
       command::Export,
       {{"--libfuzzer",
         "Write libFuzzer targets, laid out as for OSS-Fuzz; required", true},
        jsonSwitch},
       job("export_libfuzzer")},
      {"lsp",
       "Serves an editor, as a language server",
       "It speaks on standard input and output. Paths start from the editor's "
       "project.\nWith neither --time nor --runs, a campaign lasts 60 seconds.",
       "--time 300 --jobs 4",
       command::Lsp,
       {{"--stdio", "Ignored; some editors pass it"},
        {"--clientProcessId", "Likewise; it ends when its input does", false,
         "ID"}},
       lsp::serve}};
  return runCommand({.name = "invivo",
                     .description =
                         "Fuzzes a library through a program that uses it. See "
                         "also invivo-cc,\ninvivo-capture and invivo-jit-fuzz.",
                     .example = "run -- ./test-parse photo.jpg",
                     .subcommands = subcommands},
                    count, arguments);
}
