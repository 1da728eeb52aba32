// The arguments of one point's calls that are kept as seeds: every distinct
// input while there is room. A test suite goes through its kinds of input in
// turn, so after that a new kind takes a place from the commonest.
#pragma once

#include "capture/image/seeds.h"
#include "capture/runtime/protocol.h"
#include "typesys/inputs/layout.h"

#include <map>
#include <set>

namespace invivo {

class SeedSample {
public:
  std::size_t quota = 0;
  /// The arguments that a seed holds; empty until a call has shown them.
  Layout layout;

  protocol::CallFilter::Data wanted() const;
  /// Whether the runtime can send all that a seed needs, with no fork.
  bool canTakeBytes(const protocol::Traits &traits) const;
  bool wants(const protocol::Traits &traits) const;

  /// `fields` are the first of the layout's, or none if they could not be read.
  /// Returns the bytes that it keeps.
  std::uint64_t add(const protocol::Traits &traits,
                    const std::vector<std::string> &fields);

  /// Where not all inputs could be kept, a few stand for many that are alike.
  std::vector<Seed> all() const;

  /// Inputs have been left out for their number or their size.
  bool lackedRoom = false;

private:
  bool isFull() const { return seeds.size() >= quota; }
  /// An index in `seeds`, which may be its size; nothing if it is not wanted.
  std::optional<std::size_t> placeFor(const std::string &input);

  std::vector<Seed> seeds;
  std::set<std::uint64_t> seenData;
  std::set<std::string> contentIds;
  /// Indexes in `seeds`.
  std::map<std::uint64_t, std::vector<std::size_t>> byShape;
  /// The last input that was read from a stream.
  std::string lastStream;
  /// In a row.
  std::size_t idleForks = 0;
};

} // namespace invivo
