#include "tools/commands/options.h"

#include <fmt/core.h>

namespace invivo::console {

const CLI::Validator notEmpty(
    [](const std::string &path) {
      return path.empty() ? "the path is empty" : "";
    },
    "");

CLI::Validator numberFrom(api::ranges::Range range) {
  return {[=](const std::string &text) {
            char *end = nullptr;
            const double value = std::strtod(text.c_str(), &end);
            return !text.empty() && *end == 0 && value >= range.least &&
                           value <= range.most
                       ? ""
                       : fmt::format("'{}' is not a plain number from {} to {}",
                                     text, range.least, range.most);
          },
          ""};
}

void addUntilOptions(CLI::App &app, std::optional<api::Until> &until,
                     std::optional<std::uint64_t> &maxSteps,
                     const std::string &byDefault) {
  app.add_option_function<std::string>(
         "--until",
         [&](const std::string &word) {
           until = word == "return" ? api::Until::Return
                   : word == "exit" ? api::Until::Exit
                                    : api::Until::Auto;
         },
         fmt::format("Where an execution ends (default: {})", byDefault))
      ->type_name("")
      ->check(CLI::IsMember({"return", "exit", "auto"}));
  app.add_option("--max-steps", maxSteps,
                 "How many calls the host may make after the return")
      ->type_name("N")
      ->check(numberFrom(api::ranges::maxSteps));
}

void addPointOptions(CLI::App &app, std::vector<std::string> &points,
                     std::string &config, const std::string &helpOfPoint) {
  app.add_option("--point", points, helpOfPoint)
      ->type_name("FUNCTION")
      ->allow_extra_args(false);
  addConfigOption(app, config);
}

void addConfigOption(CLI::App &app, std::string &config) {
  app.add_option("--config", config,
                 "Points, constraints and accepted findings")
      ->type_name("FILE")
      ->check(notEmpty);
}

void addExcludeOption(CLI::App &app, std::vector<std::string> &patterns) {
  app.add_option("--exclude", patterns,
                 "A glob for source files or functions that are not the "
                 "library's; repeatable")
      ->type_name("PATTERN")
      ->allow_extra_args(false)
      ->check([](const std::string &pattern) {
        return pattern.empty() ? "the pattern is empty" : "";
      });
}

void addCodeOption(CLI::App &app, std::vector<std::string> &code) {
  app.add_option("--code", code,
                 "Run the code of this rebuilt program, library or object; "
                 "repeatable")
      ->type_name("BINARY")
      ->allow_extra_args(false);
}

void addTimeoutOption(CLI::App &app, std::optional<double> &seconds,
                      const std::string &byDefault) {
  app.add_option("--timeout", seconds,
                 fmt::format("Processor time for one execution (default: {})",
                             byDefault))
      ->type_name("SECONDS")
      ->check(numberFrom(api::ranges::timeoutSeconds));
}

void addLeaksOption(CLI::App &app, bool &findsLeaks) {
  app.add_flag_callback(
      "--no-leaks", [&] { findsLeaks = false; }, "Do not look for leaks");
}

void addSourceRootOption(CLI::App &app, std::string &root) {
  app.add_option("--source-root", root,
                 "What the reports' paths are relative to (default: guessed)")
      ->type_name("DIR");
}

void addConstraintOption(CLI::App &app, std::vector<std::string> &constraints) {
  app.add_option("--constraint", constraints,
                 "Such as 'len(data) == size' or 'file(path)'; repeatable")
      ->type_name("EXPR")
      ->allow_extra_args(false);
}

} // namespace invivo::console
