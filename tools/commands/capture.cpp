// invivo-capture: runs a program and saves it at chosen calls.
#include "capture/collector/collector.h"
#include "tools/commands/console.h"
#include "tools/libinvivo/installation.h"
#include "typesys/support/address.h"
#include "typesys/support/text.h"

#include <unistd.h>

#include <csignal>

namespace invivo {
namespace {

void defineOptions(CLI::App &app, CaptureOptions &options) {
  app.description(
      "Runs a program built with invivo-cc, and saves it into an "
      "image at the first\ncalls of each point. The image holds the "
      "program's memory and environment,\nand the files that it uses.");
  app.footer("Exits with the program's status, or with 125 if invivo failed or "
             "no point was\nreached.\n\nExample:\n  invivo-capture -o exif.ivi "
             "--point exif_data_load_data -- ./test-parse photo.jpg");
  options.image = "invivo.ivi";
  app.add_option("-o,--output", options.image,
                 "The image to write (default: invivo.ivi)")
      ->type_name("IMAGE");
  app.add_option("--point", options.points, "A function to capture; repeatable")
      ->type_name("FUNCTION")
      ->allow_extra_args(false)
      ->required();
  app.add_option("--calls", options.callsPerPoint,
                 "Snapshots to keep for each point (default: 3)")
      ->type_name("N")
      ->check(console::numberFrom(1, 10'000));
  app.add_option("--file-limit", options.fileMegabytes,
                 "How much of the program's files to save (default: 256)")
      ->type_name("MB")
      ->check(console::numberFrom(0, 8000));
  app.add_option("host", options.command,
                 "The program and its arguments, after --")
      ->type_name("")
      ->required();
  app.positionals_at_end();
}

int run(CaptureOptions &options) {
  options.runtimeLibrary = runtimeLibraryPath();
  // A terminal sends its Ctrl-C to the host as well.
  options.pendingSignal = [] {
    const int signal = console::takeSignal();
    return signal == SIGINT && tcgetpgrp(STDERR_FILENO) == getpgrp() ? 0
                                                                     : signal;
  };
  const auto result = capture(options);
  if (!result) {
    console::say(result.error().message);
    return console::CaptureFailed;
  }
  for (const std::string &warning : result->warnings)
    console::say("warning: " + warning);
  std::vector<std::string> saved;
  for (const CapturedPoint &point : result->points)
    saved.push_back(counted(point.snapshots, "call") + " of " + point.function);
  console::say(fmt::format("saved {} in '{}' ({:.1f} MB)", joined(saved),
                           options.image.string(),
                           static_cast<double>(result->imageSize) / megabyte));
  return result->hostStatus;
}

} // namespace
} // namespace invivo

int main(int count, char **arguments) {
  using namespace invivo;
  CaptureOptions options;
  return console::runCommand(
      "invivo-capture", count, arguments, console::CaptureFailed,
      [&](CLI::App &app) { defineOptions(app, options); },
      [&] { return run(options); });
}
