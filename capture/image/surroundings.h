// What a snapshot's process could see outside its memory: the files that it had
// open or went on to use, as they were at the capture, and facts of its system.
#pragma once

#include "capture/image/activity.h"
#include "capture/image/file_status.h"
#include "capture/image/snapshot.h"

namespace invivo {

/// In place of an index.
inline constexpr std::uint32_t noIndex = ~0U;

struct SavedEntry {
  std::string name;
  /// noIndex for a name that was looked up in vain, and for "." and "..".
  std::uint32_t node = noIndex;
};

/// A file, folder, link, device, pipe or socket.
struct SavedNode {
  FileStatus status;
  std::string linkTarget;
  /// Among the image's file contents; noIndex where it was not saved. A pipe's
  /// or a terminal's is what was yet to be read from it.
  std::uint32_t content = noIndex;
  /// Bytes at the start of that content which are not this node's.
  std::uint64_t skipped = 0;
  /// A folder has no other entries; nothing outside the process feeds a pipe.
  bool isComplete = false;
  /// A complete folder's are in the order in which the system listed them.
  std::vector<SavedEntry> entries;
};

struct SavedDescriptor {
  std::int32_t number = 0;
  std::uint32_t node = 0;
  /// The lowest descriptor that shares its offset, which may be itself.
  std::int32_t original = 0;
  std::uint32_t flags = 0;
  /// In a folder, a count of entries.
  std::uint64_t offset = 0;
};

/// Holds from `address` up to the next row's.
struct LineRow {
  Address address = 0;
  /// Among Surroundings::lineFiles; noIndex where a function ends.
  std::uint32_t file = noIndex;
  std::uint32_t line = 0;
};

struct Surroundings {
  /// The first is the root folder.
  std::vector<SavedNode> nodes;
  std::uint32_t workingFolder = 0;
  /// By number.
  std::vector<SavedDescriptor> descriptors;

  std::uint32_t fileModeMask = 022;
  std::int32_t parentId = 1;
  std::int32_t processGroup = 1;
  std::int32_t session = 1;
  /// The calling one included; 0 if unknown.
  std::uint32_t threads = 0;
  std::uint32_t processors = 1;
  /// What the process had used.
  std::uint64_t processorNanoseconds = 0;
  /// The fields of uname, in order.
  std::vector<std::string> systemNames;
  /// The soft and the hard limit, by RLIMIT_ number.
  std::vector<std::array<std::uint64_t, 2>> resourceLimits;
  /// Of the process, or else of the captured command, as a shell gives it; -1
  /// if unknown.
  std::int32_t hostStatus = -1;

  /// What the program had poisoned through AddressSanitizer's interface.
  std::vector<AddressRange> poisoned;

  /// By address, for the native functions that were on the stack.
  std::vector<LineRow> lines;
  std::vector<std::string> lineFiles;

  /// It has a section of its own.
  Activity activity;
};

/// For an image that holds none: the working folder and the descriptors exist,
/// but no content and no other path.
Surroundings bareSurroundings(const ProcessState &process);

/// Where the path leads from the working folder, or null if that was not saved.
const SavedNode *findSavedNode(const Surroundings &surroundings,
                               const std::string &path);

const SavedDescriptor *findSavedDescriptor(const Surroundings &surroundings,
                                           std::int64_t number);

} // namespace invivo
