#include "typesys/inputs/captured_fields.h"

#include <algorithm>

namespace invivo {
namespace {

using Kind = Field::Kind;

std::optional<std::string> readExternal(const Field &field,
                                        const CapturedCall &call) {
  if (field.kind == Kind::StandardInput)
    return call.readStandardInput();
  if (field.kind == Kind::HostFile)
    return field.path.starts_with(descriptorFolder)
               ? call.readDescriptor(
                     std::stoi(field.path.substr(descriptorFolder.size())))
               : call.readFile(field.path);
  const auto value = call.valueAt(field.place);
  if (!value)
    return std::nullopt;
  if (field.kind == Kind::File)
    return call.readFile(call.readString(*value).value_or(""));
  return field.kind == Kind::Stream
             ? call.readStream(*value)
             : call.readDescriptor(static_cast<int>(*value));
}

} // namespace

std::uint64_t terminatorSize(const Field &field) {
  return field.kind == Kind::String ||
                 std::ranges::count(field.ties, Tie::Measure::Capacity,
                                    &Tie::measure) > 0
             ? field.elementSize
             : 0;
}

std::optional<Address> capturedStart(const Field &field,
                                     const CapturedCall &call) {
  if (field.storage == Field::Storage::InPlace)
    return call.addressOf(field.place);
  const auto pointer = call.valueAt(field.place);
  return pointer ? std::optional<Address>(*pointer + field.lead) : std::nullopt;
}

std::optional<Wide> capturedLength(const Field &field,
                                   const CapturedCall &call) {
  const auto start = capturedStart(field, call);
  if (!start)
    return std::nullopt;
  for (const Tie &tie : field.ties) {
    const auto value = call.valueAt(tie.place);
    if (tie.measure == Tie::Measure::Length)
      return value;
    if (value && field.kind != Kind::String && tie.measure <= Tie::Measure::End)
      return (*value - (tie.measure == Tie::Measure::End ? *start : 0)) /
             field.elementSize;
  }
  if (field.kind != Kind::String)
    return std::nullopt;
  const auto text =
      *start == 0 ? "" : call.readString(*start, field.elementSize);
  return text ? std::optional(text->size() / field.elementSize) : std::nullopt;
}

std::optional<std::string>
capturedBytes(const Field &field, const CapturedCall &call, Wide length) {
  if (field.isExternal())
    return readExternal(field, call);
  // The sandbox lets those be written that are the host's constants.
  const bool mayBeConstant =
      field.isObserved && field.storage == Field::Storage::InPlace;
  if (!(mayBeConstant || call.canChange(field.place)) ||
      !std::ranges::all_of(field.ties, [&](const Tie &tie) {
        return call.canChange(tie.place);
      }))
    return std::nullopt;
  if (field.kind == Kind::Number) {
    // Its bits, not its number: those of minus zero differ.
    Place bits = field.place;
    bits.format.isFloat = false;
    return encodeNumber(field, call.valueAt(bits).value_or(0));
  }
  const auto start = capturedStart(field, call);
  const auto own = capturedLength(field, call);
  const Wide size = own.value_or(length) * field.elementSize;
  if (!start || !call.holds(*start, size) ||
      (!own && field.kind == Kind::String))
    return std::nullopt;
  if (field.kind == Kind::Output)
    return size <= field.format().most()
               ? std::optional(encodeNumber(field, size / field.elementSize))
               : std::nullopt;
  std::string bytes = call.read({*start, static_cast<Address>(*start + size)});
  if (field.kind == Kind::String && *start != 0 &&
      call.readString(*start, field.elementSize) != bytes)
    return std::nullopt;
  return bytes;
}

std::optional<std::vector<std::string>>
capturedBytes(const Layout &layout, const CapturedCall &call) {
  std::vector<std::string> captured;
  for (const Field &field : layout) {
    auto bytes = capturedBytes(field, call, field.domain.least);
    if (!bytes)
      return std::nullopt;
    captured.push_back(std::move(*bytes));
  }
  return captured;
}

} // namespace invivo
