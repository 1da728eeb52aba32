// invivo-jit-fuzz: fuzzes the calls in an image.
#include "tools/commands/fuzzing.h"

namespace invivo {
namespace {

void defineOptions(CLI::App &app, console::FuzzOptions &options) {
  app.description(
      "Fuzzes the calls that invivo-capture saved in an image. With "
      "neither --time nor\n--runs, it goes on until Ctrl-C.");
  app.footer(
      "Exits with 0 for no finding, 1 for findings, and 2 if it could not "
      "do the job.\n\nExample:\n  invivo-jit-fuzz exif.ivi --time 60 -o out");
  app.add_option("image", options.images,
                 "One or more files from invivo-capture")
      ->type_name("")
      ->required();
  console::addPointOptions(app, options.points, options.config,
                           "Fuzz only this point; repeatable");
  console::addCodeOption(app, options.code);
  console::addFuzzOptions(app, options);
}

} // namespace
} // namespace invivo

int main(int count, char **arguments) {
  using namespace invivo;
  console::FuzzOptions options;
  return console::runCommand(
      "invivo-jit-fuzz", count, arguments, console::CouldNotRun,
      [&](CLI::App &app) { defineOptions(app, options); },
      [&] { return console::fuzz(options); });
}
