#include "tools/commands/capturing.h"

#include "typesys/support/text.h"

#include <fmt/core.h>

namespace invivo::console {

void addCaptureOptions(CLI::App &app, api::CaptureOptions &options) {
  addPointOptions(app, options.points, options.config,
                  "A function to capture; repeatable (default: discover them)");
  app.add_option("--calls", options.calls,
                 "Snapshots for each point (default: 3; 12 if calls differ)")
      ->type_name("N")
      ->check(numberFrom(api::ranges::calls));
  app.add_option("--file-limit", options.fileMegabytes,
                 "How much of the program's files to save (default: 256)")
      ->type_name("MB")
      ->check(numberFrom(api::ranges::fileMegabytes));
  app.add_option("--image-limit", options.imageMegabytes,
                 "The size beyond which snapshots are dropped (default: 200)")
      ->type_name("MB")
      ->check(numberFrom(api::ranges::imageMegabytes));
  app.add_flag("--portable", options.isPortable,
               "Keep the C library to what every x86-64 processor has");
  app.add_option("host", options.command,
                 "The program and its arguments, after --")
      ->type_name("")
      ->required();
  app.positionals_at_end();
}

void sayWhatIsSaved(const api::Capture &capture) {
  std::vector<std::string> saved;
  std::size_t seeds = 0;
  for (const api::Capture::Saved &point : capture.points) {
    saved.push_back(counted(point.snapshots, "call") + " of " + point.function);
    seeds += point.seeds;
  }
  say(fmt::format("saved {} in '{}' ({:.1f} MB)", joined(saved), capture.image,
                  static_cast<double>(capture.imageBytes) / (1 << 20)));
  if (seeds > 0)
    say(fmt::format("kept the arguments of {} as seeds",
                    counted(seeds, "more call")));
}

} // namespace invivo::console
