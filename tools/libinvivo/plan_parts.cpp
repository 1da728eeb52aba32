#include "tools/libinvivo/plan_parts.h"

namespace invivo {
namespace {

// By Location::Kind.
constexpr std::array rootNames = {"", "register", "stack", "vector"};

} // namespace

Json placeJson(const Place &place) {
  Json json = Json::object();
  if (place.root.kind != Location::Kind::Unknown)
    json[nameIn(rootNames, place.root.kind)] = place.root.index;
  addUnless(json, "offsets", place.offsets);
  addUnless(json, "shift", place.shift, 0);
  addUnless(json, "bits", place.format.bits, 64);
  addUnless(json, "signed", place.format.isSigned, false);
  addUnless(json, "float", place.format.isFloat, false);
  addUnless(json, "part", !place.fillsWord, false);
  return json;
}

Place parsePlace(const Json &json, bool needsRoot) {
  Place place{.offsets = json.value("offsets", std::vector<std::uint64_t>()),
              .shift = json.value("shift", std::uint8_t{0}),
              .format = {json.value("bits", std::uint8_t{64}),
                         json.value("signed", false),
                         json.value("float", false)},
              .fillsWord = !json.value("part", false)};
  // By Location::Kind.
  constexpr std::array<std::uint64_t, 4> counts = {0, 6, megabyte, 8};
  for (std::size_t kind = 1; kind < counts.size(); ++kind)
    if (json.contains(rootNames.at(kind)))
      place.root = {static_cast<Location::Kind>(kind),
                    json[rootNames.at(kind)]};
  require((!needsRoot ||
           place.root.index < counts.at(static_cast<int>(place.root.kind))) &&
              place.shift < 64 && place.format.bits >= 1 &&
              place.format.bits <= 64,
          "an argument's place is out of range");
  return place;
}

} // namespace invivo
