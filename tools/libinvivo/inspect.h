// What an image holds, for people and scripts.
#pragma once

#include "capture/image/image.h"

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

Result<ImageDescription> inspect(const Image &image);

} // namespace invivo
