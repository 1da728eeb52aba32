#include "tools/libinvivo/client/trees.h"

#include "typesys/support/text.h"

#include <fmt/core.h>
#include <invivo/options.h>
#include <invivo/results.h>

namespace invivo::wire {
namespace {

using namespace api;

#define INVIVO_VISIT(member) visit(#member, value.member);
#define INVIVO_MEMBERS(Type, ...)                                              \
  template <class Visit> void eachMember(Type &value, Visit visit) {           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(INVIVO_VISIT, __VA_ARGS__))       \
  }

INVIVO_MEMBERS(Frame, function, file, line, column)
INVIVO_MEMBERS(Stack, title, frames)
INVIVO_MEMBERS(Finding, id, kind, point, function, file, line, input, report,
               stacks, doubt, acceptance)
INVIVO_MEMBERS(Argument, name, type, value, isFuzzed, content)
INVIVO_MEMBERS(Snapshot, arguments, constraints, obstacle, callers)
INVIVO_MEMBERS(Point, function, linkageName, file, line, snapshots)
INVIVO_MEMBERS(Image, text, json, id, command, points, sourceFiles, binaries)
INVIVO_MEMBERS(Ranking, text, json, functions)
INVIVO_MEMBERS(Capture::Saved, function, snapshots, seeds)
INVIVO_MEMBERS(Capture, image, imageBytes, hostStatus, points)
INVIVO_MEMBERS(Progress::Activity, phase, point, file, compiledFiles,
               totalFiles, edges)
INVIVO_MEMBERS(Progress::PointRow, point, executions, seconds, newLines,
               findings)
INVIVO_MEMBERS(Progress, activities, points, executions, seconds, secondsLeft,
               newLines, findings)
INVIVO_MEMBERS(Coverage, file, lines, captured, reached)
INVIVO_MEMBERS(Results::Fuzzed, function, executions, corpusInputs, newLines)
INVIVO_MEMBERS(Results, text, json, executions, seconds, points, findings,
               accepted, doubtful, coverage)
INVIVO_MEMBERS(Replay, input, point, finding, ending, hostStatus, output,
               errors, refusedCalls)
INVIVO_MEMBERS(Replays, text, json, replays)
INVIVO_MEMBERS(Check::Undecided, input, reason)
INVIVO_MEMBERS(Check, text, json, fixed, remaining, added, undecided)
INVIVO_MEMBERS(Reports, text, json, html, sarif, lcov, findings)
INVIVO_MEMBERS(Export::Target, function, program, seeds, environment)
INVIVO_MEMBERS(Export, text, json, targets)
INVIVO_MEMBERS(ImageOptions, image, code)
INVIVO_MEMBERS(CaptureOptions, command, image, points, config, calls,
               fileMegabytes, imageMegabytes, workingFolder, environment,
               inputFile, outputFile, divertsOutput, isPortable)
INVIVO_MEMBERS(ReplayOptions, code, points, config, constraints, until,
               maxSteps, timeoutSeconds, checksUndefined, findsLeaks, image,
               inputs, data)
INVIVO_MEMBERS(CampaignOptions, code, points, config, constraints, until,
               maxSteps, timeoutSeconds, checksUndefined, findsLeaks, images,
               capture, output, seconds, runs, seed, jobs, vouchesForPoints,
               keepsOtherFindings, corpusFolders, dictionary, maxLength,
               memoryMegabytes, returnsNull, failsAllocations, synthesized,
               waypoints, diff, sourceRoot, shard, shards, exchange)
INVIVO_MEMBERS(CheckOptions, folder, images, code, config, timeoutSeconds,
               findsLeaks, runsCorpus)
INVIVO_MEMBERS(MergeOptions, folders, output, images)
INVIVO_MEMBERS(ExportOptions, image, output, points, config, constraints, until,
               maxSteps, corpusFolders, dictionary)
INVIVO_MEMBERS(FolderOptions, folder, sourceRoot)

template <class Options, class Visit>
void eachMember(Excluding<Options> &value, Visit visit) {
  eachMember(static_cast<Options &>(value), visit);
  INVIVO_VISIT(exclude)
}

template <class Visit> void eachMember(Done & /*value*/, Visit /*visit*/) {}

std::vector<std::string> namesOf(Until /*any*/) {
  return {"auto", "return", "exit"};
}
std::vector<std::string> namesOf(Progress::Phase /*any*/) {
  return {"compiling", "checking", "fuzzing", "measuring_lines"};
}

std::string keyOf(std::string_view member) {
  std::string key;
  for (const char letter : member)
    if (letter >= 'A' && letter <= 'Z')
      key += {'_', static_cast<char>(letter - 'A' + 'a')};
    else
      key += letter;
  return key;
}

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept Struct = std::is_aggregate_v<T>;

template <class T> Tree write(const T &value) {
  if constexpr (Optional<T>) {
    return value ? write(*value) : Tree();
  } else if constexpr (List<T>) {
    Tree list = Tree::array();
    for (const auto &item : value)
      list.push_back(write(item));
    return list;
  } else if constexpr (Struct<T>) {
    Tree object = Tree::object();
    eachMember(const_cast<T &>(value), [&](const char *name, auto &member) {
      object[keyOf(name)] = write(member);
    });
    return object;
  } else if constexpr (std::is_enum_v<T>) {
    return namesOf(value).at(static_cast<std::size_t>(value));
  } else {
    return value;
  }
}

void require(bool holds, const std::string &key, const std::string &what) {
  if (!holds)
    throw std::invalid_argument(fmt::format(
        "{} must be {}", key.empty() ? "the options" : "'" + key + "'", what));
}

template <class T>
void read(const Tree &tree, T &value, const std::string &key, bool isStrict);

template <Struct T>
void readMembers(const Tree &tree, T &value, bool isStrict) {
  std::vector<std::string> keys;
  eachMember(value, [&](const char *name, auto &member) {
    if (const std::string &key = keys.emplace_back(keyOf(name));
        tree.contains(key) && !tree[key].is_null())
      read(tree[key], member, key, isStrict);
  });
  for (const auto &item : tree.items())
    if (isStrict && std::ranges::count(keys, item.key()) == 0)
      throw std::invalid_argument(
          fmt::format("there is no option '{}'; choose from: {}", item.key(),
                      joined(keys)));
}

template <class T>
void read(const Tree &tree, T &value, const std::string &key, bool isStrict) {
  if constexpr (Optional<T>) {
    read(tree, value.emplace(), key, isStrict);
  } else if constexpr (List<T>) {
    require(tree.is_array(), key, "an array");
    for (const Tree &item : tree)
      read(item, value.emplace_back(), key + "[]", isStrict);
  } else if constexpr (Struct<T>) {
    require(tree.is_object(), key, "an object");
    readMembers(tree, value, isStrict);
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = namesOf(value);
    const auto found = std::ranges::find(
        names, tree.is_string() ? tree.get<std::string>() : "");
    require(found != names.end(), key, "one of: " + joined(names));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_same_v<T, bool>) {
    require(tree.is_boolean(), key, "true or false");
    value = tree;
  } else if constexpr (std::is_unsigned_v<T>) {
    require(tree.is_number_unsigned(), key, "a whole number, not negative");
    value = tree;
  } else if constexpr (std::is_arithmetic_v<T>) {
    require(tree.is_number(), key, "a number");
    value = tree;
  } else if constexpr (std::is_same_v<T, std::string>) {
    require(tree.is_string(), key, "a string");
    value = tree;
    // A path would silently end there.
    require(!isStrict || key == "data[]" || value.find('\0') == value.npos, key,
            "free of null characters");
  } else {
    require(tree.is_object(), key, "an object");
    for (const auto &item : tree.items())
      read(item.value(), value[item.key()], item.key(), isStrict);
  }
}

} // namespace

template <class T> Tree toTree(const T &value) { return write(value); }

#define INVIVO_TREE(Type, isStrict)                                            \
  template Tree toTree(const Type &);                                          \
  template <> Type fromTree(const Tree &tree) {                                \
    Type value;                                                                \
    read(tree, value, "", isStrict);                                           \
    return value;                                                              \
  }

INVIVO_TREE(ImageOptions, true)
INVIVO_TREE(CaptureOptions, true)
INVIVO_TREE(ReplayOptions, true)
INVIVO_TREE(CampaignOptions, true)
INVIVO_TREE(CheckOptions, true)
INVIVO_TREE(MergeOptions, true)
INVIVO_TREE(ExportOptions, true)
INVIVO_TREE(FolderOptions, true)
INVIVO_TREE(Excluding<CaptureOptions>, true)
INVIVO_TREE(Excluding<ReplayOptions>, true)
INVIVO_TREE(Excluding<CampaignOptions>, true)
INVIVO_TREE(Excluding<CheckOptions>, true)
INVIVO_TREE(Excluding<ExportOptions>, true)
INVIVO_TREE(Finding, false)
INVIVO_TREE(Progress, false)
INVIVO_TREE(Capture, false)
INVIVO_TREE(Image, false)
INVIVO_TREE(Ranking, false)
INVIVO_TREE(Results, false)
INVIVO_TREE(Replays, false)
INVIVO_TREE(Check, false)
INVIVO_TREE(Reports, false)
INVIVO_TREE(Export, false)
INVIVO_TREE(Done, false)

} // namespace invivo::wire
