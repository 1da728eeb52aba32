#include "capture/collector/seed_sample.h"

#include "capture/image/compression.h"

namespace invivo {

using protocol::Sieve;
using protocol::Traits;

Sieve::Data SeedSample::wanted() const {
  if (layout.empty() || seeds.size() >= quota || idleForks > quota / 8)
    return Sieve::Data::None;
  // The shape of a path says nothing of its file.
  return turnedDown < quota / 8 || layout.front().isExternal()
             ? Sieve::Data::NewContent
             : Sieve::Data::NewShapes;
}

bool SeedSample::canTakeBytes(const Traits &traits) const {
  return traits.dataSize != 0 &&
         std::ranges::count_if(layout, &Field::hasContent) == 1;
}

bool SeedSample::wants(const Traits &traits) const {
  // Tests write one file after another under the same name.
  return wanted() != Sieve::Data::None &&
         (layout.front().isExternal() || !seenData.contains(traits.data));
}

bool SeedSample::admits(const std::string &input) {
  if (input.empty() || input.size() > protocol::largestSeed ||
      !contentIds.insert(contentId(input)).second)
    return false;
  std::size_t &alike = byShape[protocol::shapeOf(input, input.size())];
  std::size_t &related = byFirstByte[input.front()];
  const bool hasRoom = alike == 0 ? related < quota / 2
                                  : alike < quota / 8 && related < quota / 4 &&
                                        seeds.size() < quota * 3 / 4;
  if (!hasRoom) {
    ++turnedDown;
    return false;
  }
  ++alike;
  ++related;
  return true;
}

std::uint64_t SeedSample::add(const Traits &traits,
                              const std::vector<std::string> &fields) {
  if (traits.data != 0)
    seenData.insert(traits.data);
  const std::string input = encodeInput(fields);
  if (!admits(input)) {
    idleForks += canTakeBytes(traits) ? 0 : 1;
    return 0;
  }
  Seed &seed = seeds.emplace_back();
  for (std::size_t i = 0; i < fields.size(); ++i)
    seed.push_back({layout[i].name, layout[i].hasContent(),
                    layout[i].isExternal(), fields[i]});
  return input.size();
}

} // namespace invivo
