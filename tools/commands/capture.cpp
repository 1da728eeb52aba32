// invivo-capture: runs a program and saves it at chosen calls.
#include "tools/commands/capturing.h"

namespace invivo {
namespace {

void defineOptions(CLI::App &app,
                   api::Excluding<api::CaptureOptions> &options) {
  app.description(
      "Runs a program built with invivo-cc, and saves it into an "
      "image at a few\ncalls of each point. The image holds the "
      "program's memory and environment,\nand the files that it uses.");
  app.footer("Exits with the program's status, or with 125 if invivo failed or "
             "no point was\nreached.\n\nExample:\n  invivo-capture -o exif.ivi "
             "-- ./test-parse photo.jpg");
  app.add_option("-o,--output", options.image,
                 "The image to write (default: invivo.ivi)")
      ->type_name("IMAGE");
  console::addExcludeOption(app, options.exclude);
  console::addCaptureOptions(app, options);
}

int captureHost(const api::Excluding<api::CaptureOptions> &options) {
  console::setHostRunning(true);
  const auto capture = console::finish(api::capture(options));
  if (!capture)
    return console::CaptureFailed;
  console::sayWhatIsSaved(*capture);
  return capture->hostStatus;
}

} // namespace
} // namespace invivo

int main(int count, char **arguments) {
  using namespace invivo;
  api::Excluding<api::CaptureOptions> options;
  return console::runCommand(
      "invivo-capture", count, arguments, console::CaptureFailed,
      [&](CLI::App &app) { defineOptions(app, options); },
      [&] { return captureHost(options); });
}
