// The arguments of one point's calls that are kept as seeds. No one kind of
// input may take all the room, since a test suite goes through them in turn.
#pragma once

#include "capture/image/seeds.h"
#include "capture/runtime/protocol.h"

#include <map>
#include <set>

namespace invivo {

class SeedSample {
public:
  std::size_t quota = 0;
  /// The arguments that a seed holds; empty until a call has shown them.
  Layout layout;

  protocol::Sieve::Data wanted() const;
  /// Whether the runtime can send all that a seed needs, with no fork.
  bool canTakeBytes(const protocol::Traits &traits) const;
  bool wants(const protocol::Traits &traits) const;

  /// `fields` are the first of the layout's, or none if they could not be read.
  /// Returns the bytes that it keeps.
  std::uint64_t add(const protocol::Traits &traits,
                    const std::vector<std::string> &fields);

  const std::vector<Seed> &all() const { return seeds; }

private:
  bool admits(const std::string &input);

  std::vector<Seed> seeds;
  std::set<std::uint64_t> seenData;
  std::set<std::string> contentIds;
  std::map<std::uint64_t, std::size_t> byShape;
  std::map<char, std::size_t> byFirstByte;
  std::size_t turnedDown = 0;
  std::size_t idleForks = 0;
};

} // namespace invivo
