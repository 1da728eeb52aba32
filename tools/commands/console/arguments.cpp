// Builds each command line, with its --help, from the table of options.
#include "tools/commands/console/console.h"
#include "typesys/support/version.h"

#include <CLI/CLI.hpp>

namespace invivo::console {

namespace {

void addOption(CLI::App &app, const Option &option, const Flag &flag,
               Json &given) {
  const auto set = [&](const std::string &text) {
    if (const Result<> done = option.set(given, text); !done)
      throw CLI::ValidationError(flag.name.substr(flag.name.rfind(',') + 1),
                                 done.error().message);
  };
  if (option.kind == Option::Kind::Switch && option.words.empty()) {
    app.add_flag_callback(flag.name, [set] { set("true"); }, flag.help);
    return;
  }
  CLI::Option *added =
      option.isList
          ? app.add_option_function<Texts>(
                flag.name,
                [set](const Texts &texts) {
                  std::ranges::for_each(texts, set);
                },
                flag.help)
          : app.add_option_function<std::string>(flag.name, set, flag.help);
  added->type_name(flag.value)->required(flag.isRequired);
  if (flag.name.starts_with('-'))
    added->allow_extra_args(false);
  if (!option.words.empty())
    added->check(CLI::IsMember(option.words));
}

/// The man pages and the completions read this layout, and CLI11's own changes
/// with its version.
std::string helpOf(const CLI::App *app, const std::string &name,
                   CLI::AppFormatMode /*mode*/) {
  const CLI::Formatter parts;
  std::string usage = name + " [OPTIONS]";
  std::map<std::string, std::string> sections;
  const auto addRow = [&](const std::string &section, const std::string &left,
                          const std::string &right) {
    constexpr std::size_t width = 28;
    sections[section] += fmt::format(
        "  {:{}}{}{}\n", left, width,
        left.size() < width ? "" : "\n  " + std::string(width, ' '), right);
  };
  for (const CLI::Option *option : app->get_options()) {
    const bool isPositional = !option->nonpositional();
    if (isPositional)
      usage += ' ' + parts.make_option_usage(option);
    addRow(isPositional ? "Positionals" : "Options",
           parts.make_option_name(option, isPositional) +
               parts.make_option_opts(option),
           option->get_description());
  }
  for (const CLI::App *subcommand : app->get_subcommands({}))
    addRow("Subcommands", subcommand->get_name(),
           subcommand->get_description());
  std::string text =
      fmt::format("{}\nUsage: {}{}\n", app->get_description(), usage,
                  sections.contains("Subcommands") ? " SUBCOMMAND" : "");
  for (const char *section : {"Positionals", "Options", "Subcommands"})
    if (sections.contains(section))
      text += fmt::format("\n{}:\n{}", section, sections[section]);
  return text + '\n' + app->get_footer() + '\n';
}

void define(CLI::App &app, const CommandLine &command,
            const std::string &program, Invocation &given,
            const CommandLine *&chosen) {
  app.formatter_fn(helpOf);
  app.set_version_flag("--version", fmt::format("{} {}", program, toolVersion));
  app.footer(fmt::format("{}{}Example:\n  {}{} {}", command.remark,
                         command.remark.empty() ? "" : "\n\n",
                         command.name == program ? "" : program + ' ',
                         command.name, command.example));
  for (const Option &option : allOptions())
    if (const Flag *flag = option.flagOf(command.options);
        flag && !flag->name.empty())
      addOption(app, option, *flag, given.options);
  for (const Switch &own : command.switches)
    if (own.valueName)
      app.add_option(own.name)->description(own.help)->type_name(own.valueName);
    else
      app.add_flag_callback(
             own.name, [&] { given.switches.insert(own.name); }, own.help)
          ->required(own.isRequired);
  // The host's own options are not ours.
  app.positionals_at_end((command.options & command::Capturing) != 0);
  if (command.run)
    app.callback([&] { chosen = &command; });
  else
    app.require_subcommand(1);
  for (const CommandLine &subcommand : command.subcommands)
    define(*app.add_subcommand(subcommand.name, subcommand.description),
           subcommand, program, given, chosen);
}

} // namespace

Result<std::function<int()>> parseArguments(const CommandLine &command,
                                            int count, char **arguments) {
  CLI::App app(command.description, command.name);
  Invocation given;
  const CommandLine *chosen = &command;
  define(app, command, command.name, given, chosen);
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success &request) {
    return [status = app.exit(request)] { return status; };
  } catch (const CLI::ParseError &problem) {
    return fail("{}; see '{} --help'", problem.what(), command.name);
  }
  return [chosen, given] { return chosen->run(given); };
}

} // namespace invivo::console
