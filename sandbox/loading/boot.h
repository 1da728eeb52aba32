// Sets the guest's kernel up from a snapshot, and reads back what an execution
// has left in it.
#pragma once

#include "capture/image/image.h"

#include <deque>

namespace invivo::sandbox {

/// Once the kernel's area is mapped, and before the baseline is sealed. Returns
/// the content that the files borrow.
std::deque<std::string> bootKernel(const Image &image, const Snapshot &snapshot,
                                   AddressRange breakRoom);

/// As Said.
struct SaidMessage {
  Verb verb = Verb::Send;
  unsigned peer = 0;
  std::string bytes;
  std::size_t size = 0;

  bool operator==(const SaidMessage &) const = default;
};

struct Writings {
  /// Empty without keepsOutput.
  std::string output;
  std::string errors;
  /// The regular files that were made or changed, by absolute path.
  std::map<std::string, std::string> files;
  std::vector<SaidMessage> conversation;

  bool operator==(const Writings &) const = default;
};

/// Of the last execution.
Writings collectWritings();
std::vector<SaidMessage> collectConversation();

} // namespace invivo::sandbox
