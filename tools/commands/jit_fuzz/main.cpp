#include "tools/commands/console/jobs.h"

int main(int count, char **arguments) {
  using namespace invivo;
  using namespace console;
  return runCommand(
      {"invivo-jit-fuzz",
       "Fuzzes the calls that invivo-capture saved in an image. With neither "
       "--time nor\n--runs, it goes on until Ctrl-C.",
       statuses,
       "exif.ivi --time 60 -o out",
       command::JitFuzz,
       {jsonSwitch},
       fuzz},
      count, arguments);
}
