#include "tools/commands/console/jobs.h"

int main(int count, char **arguments) {
  using namespace invivo;
  using namespace console;
  return runCommand(
      {"invivo-capture",
       "Runs a program built with invivo-cc, and saves it into an image at a "
       "few\ncalls of each point. The image holds the program's memory and "
       "environment,\nand the files that it uses.",
       "Exits with the program's status, or with 125 if invivo failed or no "
       "point was\nreached.",
       "-o exif.ivi -- ./test-parse photo.jpg",
       command::Capture,
       {},
       capture},
      count, arguments, CaptureFailed);
}
