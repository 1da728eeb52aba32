#include "capture/collector/calls/filter_plan.h"

#include <sys/mman.h>

#include <span>

namespace invivo {
namespace {

using protocol::CallFilter;
using Spot = protocol::Operand;

constexpr std::uint64_t longestStruct = 256;
constexpr std::uint64_t largestGlobal = 64;

bool addPart(CallFilter &filter, const Spot &part) {
  const std::size_t words = (part.size + 7) / 8;
  if (filter.partCount == filter.parts.size() ||
      filter.wordCount + words > protocol::maxStateWords)
    return false;
  filter.parts.at(filter.partCount++) = part;
  filter.wordCount += words;
  return true;
}

Spot spotOf(const Place &place) {
  if (place.root.kind != Location::Kind::Register || place.offsets.size() > 1 ||
      place.shift != 0)
    return {};
  return {place.offsets.empty() ? Spot::Kind::Argument : Spot::Kind::Pointee,
          static_cast<std::uint8_t>(place.root.index),
          static_cast<std::uint16_t>(place.format.bytes()),
          place.offsets.empty() ? 0 : place.offsets.front()};
}

void locateData(const Field &field, CallFilter &filter) {
  const auto length =
      std::ranges::find(field.ties, Tie::Measure::Length, &Tie::measure);
  if (length != field.ties.end())
    filter.length = spotOf(length->place);
  const bool isMeasured =
      filter.length.kind != Spot::Kind::None ||
      (field.kind == Field::Kind::String && field.elementSize == 1);
  if (field.kind == Field::Kind::File ||
      (field.isInMemory() && field.storage != Field::Storage::InPlace &&
       isMeasured && field.lead == 0 &&
       field.place.stringPart == StringPart::None))
    filter.data = spotOf(field.place);
  if (field.kind == Field::Kind::Stream)
    filter.stream = spotOf(field.place);
  if (field.kind == Field::Kind::Descriptor)
    filter.descriptor = spotOf(field.place);
  filter.elementSize = field.elementSize;
}

void ignore(const Place &place, CallFilter &filter) {
  const Spot spot = spotOf(place);
  std::size_t first = 0;
  for (const Spot &part : std::span(filter.parts).first(filter.partCount)) {
    if (part.kind == spot.kind && part.argument == spot.argument)
      for (std::uint64_t at = spot.offset;
           at < spot.offset + spot.size && at < part.size; ++at)
        filter.noise.at(first + at / 8) |= 0xffULL << at % 8 * 8;
    first += (part.size + 7) / 8;
  }
}

} // namespace

void planData(const Layout &layout, CallFilter &filter) {
  if (!layout.empty())
    locateData(layout.front(), filter);
  for (const Field &field : layout) {
    ignore(field.place, filter);
    for (const Tie &tie : field.ties)
      ignore(tie.place, filter);
  }
}

CallFilter planState(const Signature &signature) {
  CallFilter filter;
  for (const Parameter &parameter : signature.parameters) {
    const Type &type = *parameter.type;
    if (parameter.location.kind != Location::Kind::Register)
      continue;
    const auto argument = static_cast<std::uint8_t>(parameter.location.index);
    const bool isIndirect =
        type.isPointer() || type.kind == Type::Kind::Reference;
    if (isIndirect && type.element->kind == Type::Kind::Struct &&
        type.element->size > 0 && !type.isStream())
      addPart(filter, {Spot::Kind::Pointee, argument,
                       static_cast<std::uint16_t>(
                           std::min(type.element->size, longestStruct))});
    else if (isIndirect || (type.isNumber() && type.size <= 8))
      addPart(filter, {Spot::Kind::Argument, argument,
                       static_cast<std::uint16_t>(isIndirect ? 8 : type.size)});
  }
  return filter;
}

void addGlobals(const Snapshot &snapshot, const ProcessMemory &memory,
                CallFilter &filter, protocol::Traits &traits) {
  const LoadedFile &file = snapshot.files[snapshot.pointFile];
  for (const Binding &binding : file.bindings) {
    const Mapping *mapping = snapshot.mappingAt(binding.address);
    // Only within one module is a distance the same in every process.
    if (binding.kind != Binding::Kind::Data || binding.size == 0 ||
        binding.size > largestGlobal || !mapping ||
        !(mapping->protection & PROT_WRITE) ||
        !snapshot.modules[file.module].range.contains(binding.address))
      continue;
    std::size_t word = filter.wordCount;
    if (!addPart(filter, {Spot::Kind::Global, 0,
                          static_cast<std::uint16_t>(binding.size),
                          binding.address - file.slots}))
      return;
    const std::string bytes = memory.read(binding.address, binding.size);
    for (std::size_t at = 0; at < bytes.size(); at += 8)
      traits.state.at(word++) = protocol::plainWord(bytes, at);
  }
}

} // namespace invivo
