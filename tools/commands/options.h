// The options that several commands have.
#pragma once

#include "tools/commands/console.h"

namespace invivo::console {

/// Refuses anything but a number in the range, in words that say so.
CLI::Validator numberFrom(api::ranges::Range range);

/// --until and --max-steps.
void addUntilOptions(CLI::App &app, std::optional<api::Until> &until,
                     std::optional<std::uint64_t> &maxSteps,
                     const std::string &byDefault);
void addExcludeOption(CLI::App &app, std::vector<std::string> &patterns);
void addConfigOption(CLI::App &app, std::string &config);
/// --point and --config.
void addPointOptions(CLI::App &app, std::vector<std::string> &points,
                     std::string &config, const std::string &helpOfPoint);
void addCodeOption(CLI::App &app, std::vector<std::string> &code);
void addTimeoutOption(CLI::App &app, std::optional<double> &seconds,
                      const std::string &byDefault);
void addLeaksOption(CLI::App &app, bool &findsLeaks);
void addSourceRootOption(CLI::App &app, std::string &root);
void addConstraintOption(CLI::App &app, std::vector<std::string> &constraints);

/// For a path, which the API takes as not given if it is empty.
extern const CLI::Validator notEmpty;

} // namespace invivo::console
