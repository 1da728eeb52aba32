#include "capture/collector/calls/seed_sample.h"

#include "typesys/support/compression.h"

namespace invivo {

using protocol::CallFilter;
using protocol::Traits;

CallFilter::Data SeedSample::wanted() const {
  if (layout.empty() || quota == 0 || byShape.size() >= quota ||
      idleForks > quota / 8)
    return CallFilter::Data::None;
  // The shape of a path says nothing of its file.
  return !isFull() || layout.front().isExternal() ? CallFilter::Data::NewContent
                                                  : CallFilter::Data::NewShapes;
}

bool SeedSample::canTakeBytes(const Traits &traits) const {
  return traits.dataSize != 0 &&
         std::ranges::count_if(layout, &Field::hasContent) == 1;
}

bool SeedSample::wants(const Traits &traits) const {
  if (wanted() == CallFilter::Data::None)
    return false;
  // Tests write one file after another under the same name.
  return layout.front().isExternal() ? !traits.isRecursive || traits.data != 0
                                     : !seenData.contains(traits.data);
}

std::optional<std::size_t> SeedSample::placeFor(const std::string &input) {
  // The next call on a stream finds the rest of the same input.
  if (input.empty() || lastStream.ends_with(input))
    return std::nullopt;
  if (layout.front().isExternal() && layout.front().kind != Field::Kind::File)
    lastStream = input;
  if (!contentIds.insert(contentId(input)).second)
    return std::nullopt;
  lackedRoom |= isFull() || input.size() > protocol::largestSeed;
  const std::uint64_t shape = protocol::shapeOf(input, input.size());
  if (input.size() > protocol::largestSeed ||
      (isFull() && byShape.contains(shape)))
    return std::nullopt;
  std::size_t place = seeds.size();
  if (isFull()) {
    std::vector<std::size_t> &commonest =
        std::ranges::max_element(byShape, {}, [](const auto &entry) {
          return entry.second.size();
        })->second;
    if (commonest.size() < 2)
      return std::nullopt;
    place = commonest.back();
    commonest.pop_back();
  }
  byShape[shape].push_back(place);
  return place;
}

std::vector<Seed> SeedSample::all() const {
  // A quota of 0 only says that the image has room for no more.
  if (quota == 0 || !isFull() || layout.empty() || layout.front().isExternal())
    return seeds;
  std::vector<Seed> kept;
  for (const auto &[shape, places] : byShape)
    for (std::size_t i = 0; i < places.size() && i <= quota / 8; ++i)
      kept.push_back(seeds[places[i]]);
  return kept;
}

std::uint64_t SeedSample::add(const Traits &traits,
                              const std::vector<std::string> &fields) {
  if (traits.data != 0)
    seenData.insert(traits.data);
  const std::string input = encodeInput(fields);
  const auto place =
      wanted() == CallFilter::Data::None ? std::nullopt : placeFor(input);
  if (!place) {
    idleForks += canTakeBytes(traits) ? 0 : 1;
    return 0;
  }
  idleForks = 0;
  Seed seed;
  for (std::size_t i = 0; i < fields.size(); ++i)
    seed.push_back({layout[i].name, layout[i].hasContent(),
                    layout[i].isExternal(), fields[i]});
  seeds.resize(std::max(seeds.size(), *place + 1));
  seeds[*place] = std::move(seed);
  return input.size();
}

} // namespace invivo
