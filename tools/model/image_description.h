// What an image holds, for people, scripts and editors.
#pragma once

#include "tools/model/crash.h"
#include "typesys/constraints/rules.h"
#include "typesys/inference/ranking.h"

namespace invivo {

struct ArgumentDescription {
  std::string name;
  std::string type;
  std::string value;
  bool isFuzzed = false;
  /// What it is or holds that can only keep the host's value, or empty.
  std::string notModelled;
  /// The start of a fuzzed file or stream.
  std::string content;
};

struct SnapshotDescription {
  std::string function;
  std::string linkageName;
  std::string file;
  std::uint32_t line = 0;
  std::vector<ArgumentDescription> arguments;
  std::vector<std::string> constraints;
  /// Why it cannot be fuzzed, or empty.
  std::string obstacle;
  std::vector<StackFrame> callers;
  std::string workingFolder;
  std::vector<Descriptor> descriptors;
  /// Pages of zeros do not count.
  std::uint64_t memoryBytes = 0;
  std::uint64_t heapBytes = 0;
  std::uint64_t heapBlocks = 0;
  std::uint64_t savedFiles = 0;
};

struct ImageDescription {
  std::string id;
  std::uint64_t fileBytes = 0;
  ImageInfo info;
  std::vector<SnapshotDescription> snapshots;
  std::vector<std::string> sourceFiles;
  /// The programs and libraries that those were in.
  std::vector<std::string> binaries;
  /// Programs and libraries that run unchecked.
  std::vector<std::string> withoutBitcode;
};

/// The snapshots of one function.
struct PointDescription {
  std::string function;
  std::string linkageName;
  std::string file;
  std::uint32_t line = 0;
  std::vector<SnapshotDescription> snapshots;
};

INVIVO_JSON(ArgumentDescription, v.name, v.type, v.value, v.isFuzzed, v.content)
INVIVO_JSON(SnapshotDescription, v.arguments, v.constraints, v.obstacle,
            v.callers)
INVIVO_JSON(PointDescription, v.function, v.linkageName, v.file, v.line,
            v.snapshots)

struct RankedPoint {
  /// With its parameters, where it has overloads.
  std::string function;
  std::string file;
  std::uint32_t line = 0;
  Merits merits;
  Rules rules;
};

/// The functions that are worth fuzzing, best first.
struct Ranking {
  /// Only an image has calls to go by.
  bool isOfCalls = false;
  std::vector<RankedPoint> points;
  /// Those that rank too low to be listed.
  std::size_t omitted = 0;
};

} // namespace invivo
