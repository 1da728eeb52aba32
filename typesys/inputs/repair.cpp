#include "typesys/inputs/repair.h"

#include <fmt/format.h>

#include <algorithm>

namespace invivo {

void apply(const Repair &repair, Field &field, std::string_view captured) {
  Domain &domain = field.domain;
  switch (repair.kind) {
  case Repair::Kind::NotEmpty:
    if (!captured.empty())
      domain.least = std::max<Wide>(domain.least, 1);
    break;
  case Repair::Kind::SameLength:
    domain.least = domain.most = captured.size() / field.elementSize;
    break;
  case Repair::Kind::KeepFlags:
    domain.changingBits &= ~repair.value;
    break;
  case Repair::Kind::AvoidValue:
    if (decodeNumber(field, captured) != repair.value)
      domain.excluded.push_back(field.format().numberOf(repair.value));
    break;
  case Repair::Kind::LargerUnits:
    field.elementSize *= repair.value;
    domain.most =
        std::max<Wide>({domain.most / repair.value, domain.least,
                        captured.size() * repair.value / field.elementSize});
    // So that it is probed again.
    field.isGuess = true;
    break;
  }
}

std::string describe(const Repair &repair, const Field &field) {
  switch (repair.kind) {
  case Repair::Kind::NotEmpty:
    return fmt::format("'{}' is never empty", field.name);
  case Repair::Kind::SameLength:
    return fmt::format("'{}' keeps its captured length", field.name);
  case Repair::Kind::KeepFlags:
    return fmt::format("the bits {:#x} of '{}' stay as the host gave them",
                       repair.value, field.name);
  case Repair::Kind::AvoidValue:
    return fmt::format(
        "'{}' is never {}", field.name,
        formatNumber(field.format(), field.format().numberOf(repair.value)));
  case Repair::Kind::LargerUnits:
    break;
  }
  return fmt::format("the length of '{}' counts units of {} bytes", field.name,
                     field.elementSize);
}

} // namespace invivo
