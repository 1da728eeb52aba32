#include "typesys/types/captured_call.h"

#include <algorithm>

namespace invivo {

bool CapturedCall::holds(Address start, Wide size) const {
  if (size <= 0)
    return size == 0;
  const AddressRange range = extentOf(start).range;
  return range.contains(start) && size <= range.end - start;
}

std::optional<Address> CapturedCall::addressOf(const Place &place) const {
  if (place.offsets.empty())
    return place.root.kind == Location::Kind::Stack
               ? std::optional(stackArguments() + place.root.index)
               : std::nullopt;
  Address address = word(place.root) + place.offsets.front();
  for (std::size_t i = 1; i < place.offsets.size(); ++i) {
    if (!holds(address, sizeof address))
      return std::nullopt;
    address = Place().load(read({address, address + sizeof address}).data()) +
              place.offsets[i];
  }
  if (!holds(address, place.span()))
    return std::nullopt;
  return address;
}

std::optional<Wide> CapturedCall::valueAt(const Place &place) const {
  if (place.root.kind == Location::Kind::Unknown)
    return std::nullopt;
  if (place.offsets.empty() && place.root.kind != Location::Kind::Stack) {
    const std::uint64_t bits = word(place.root);
    return place.load(&bits);
  }
  const auto address = addressOf(place);
  if (!address)
    return std::nullopt;
  if (place.stringPart > StringPart::Capacity) {
    const bool isData = place.stringPart == StringPart::Data;
    const Address string = *address - (isData ? 16 : 8);
    if (const auto first =
            static_cast<std::uint8_t>(read({string, string + 1}).front());
        first % 2 == 0)
      return isData ? string + 1 : first / 2;
  }
  return place.load(read({*address, *address + place.span()}).data());
}

bool CapturedCall::canChange(const Place &place) const {
  if (place.offsets.empty())
    return place.root.kind != Location::Kind::Unknown;
  const auto address = addressOf(place);
  return address && isWritable(*address);
}

std::optional<std::string>
CapturedCall::readString(Address start, std::size_t elementSize) const {
  const Address end = extentOf(start).range.end;
  std::string text;
  for (Address at = start; at < end; at += pageSize) {
    const std::string part = read({at, std::min(at + pageSize, end)});
    const std::size_t size = findTerminator(part, elementSize);
    text += part.substr(0, size);
    if (size != std::string::npos)
      return text;
  }
  return std::nullopt;
}

std::size_t findTerminator(std::string_view bytes, std::size_t elementSize) {
  if (elementSize == 1)
    return bytes.find('\0');
  for (std::size_t at = 0; at + elementSize <= bytes.size(); at += elementSize)
    if (bytes.substr(at, elementSize).find_first_not_of('\0') ==
        std::string_view::npos)
      return at;
  return std::string_view::npos;
}

} // namespace invivo
