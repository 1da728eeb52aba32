#include "typesys/inference/call_variants.h"

#include "typesys/inference/candidates.h"
#include "typesys/inputs/captured_fields.h"
#include "typesys/support/words.h"

namespace invivo {
namespace {

bool isInLayout(const Candidate &candidate, const Layout &layout) {
  const auto isIt = [&](const auto &one) {
    return one.place.isSameSpot(candidate.place);
  };
  return std::ranges::any_of(layout, [&](const Field &field) {
    return isIt(field) || std::ranges::any_of(field.ties, isIt);
  });
}

} // namespace

CapturedFields findPlainNumbers(const Signature &signature,
                                const CapturedCall &call,
                                const Layout &layout) {
  const Candidates candidates = parameterCandidates(signature);
  CapturedFields found;
  // A number may be the size or the type of such an argument.
  if (signature.isVariadic ||
      std::ranges::any_of(candidates, [&](const Candidate &one) {
        return (one.type->mayPointToBytes() || mayBeArray(one) ||
                mayBeRecords(one)) &&
               one.valueIn(call) != 0 && !isInLayout(one, layout);
      }))
    return found;
  for (const Candidate &one : candidates) {
    if (one.type->kind != Type::Kind::Integer || !one.place.fillsWord ||
        isInLayout(one, layout) || mayBeDescriptor(one) ||
        (!layout.empty() &&
         (namesPosition(one) || namesLength(one) || namesCapacity(one))))
      continue;
    const Field field{
        .kind = Field::Kind::Number,
        .name = one.name,
        .place = one.place,
        .domain = {one.place.format.least(), one.place.format.most()},
        .isGuess = true,
        .stop = Field::Stop::IfChanged,
        .isObserved = true};
    if (const auto bytes = capturedBytes(field, call, 0))
      found.add(field, *bytes);
  }
  return found;
}

CapturedFields findPieces(const Signature &signature, const CapturedCall &call,
                          const Layout &layout) {
  constexpr Wide largestPiece = 4096;
  const Candidates candidates = parameterCandidates(signature);
  const auto isObject = [&](const Candidate &one) {
    const Type &type = one.type->pointee();
    return !type.isConst && !isInLayout(one, layout) && !one.type->isStream() &&
           (one.type->isPointer() ? one.valueIn(call) != 0
                                  : !one.place.offsets.empty()) &&
           (type.kind == Type::Kind::Struct || type.kind == Type::Kind::Void ||
            (type.kind == Type::Kind::Opaque && !type.isFunction()));
  };
  // An output would be filled from its start by each call.
  const auto mayBeFilled = [&](const Candidate &one) {
    return (mayBeData(one) || mayBeArray(one)) && !one.pointsToConst() &&
           one.valueIn(call) != 0 && one.name != layout.front().name;
  };
  // Nobody would release what the earlier calls hand out.
  const bool handsOut =
      !(signature.result->isNumber() ||
        signature.result->kind == Type::Kind::Void) ||
      std::ranges::any_of(candidates, [&](const Candidate &one) {
        return one.type->isPointer() && one.type->pointee().isPointer() &&
               one.valueIn(call) != 0;
      });
  CapturedFields found;
  if (handsOut || layout.empty() ||
      std::ranges::count_if(layout, &Field::hasContent) > 1)
    return found;
  const Field &data = layout.front();
  if (data.kind != Field::Kind::Buffer ||
      data.storage != Field::Storage::Borrowed || !data.place.offsets.empty() ||
      data.ties.size() != 1 || data.elementSize != 1 ||
      !data.ties.front().place.offsets.empty() || data.domain.least > 1 ||
      std::ranges::none_of(candidates, isObject) ||
      std::ranges::any_of(candidates, mayBeFilled))
    return found;
  Field field{.kind = Field::Kind::Pieces,
              .name = "pieces",
              .domain = {0, largestPiece},
              .isObserved = true};
  // One of these may say that no more is to come.
  for (const Candidate &one : candidates)
    if (one.type->isNumber() && one.place.fillsWord && one.valueIn(call) == 1 &&
        !one.place.isSameSpot(data.ties.front().place)) {
      Field flagged = field;
      flagged.place = one.place;
      found.add(flagged, encodeNumber(field, 0));
    }
  found.add(field, encodeNumber(field, 0));
  return found;
}

} // namespace invivo
