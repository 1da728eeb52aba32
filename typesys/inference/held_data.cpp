#include "typesys/inference/held_data.h"

#include "typesys/constraints/resolution.h"
#include "typesys/constraints/shapes.h"
#include "typesys/inference/pairs.h"
#include "typesys/inference/spans.h"
#include "typesys/inputs/captured_fields.h"
#include "typesys/support/words.h"

#include <fmt/format.h>

namespace invivo {
namespace {

constexpr std::size_t mostCandidates = 16;
constexpr unsigned mostHops = 2;

/// A class whose members the host cannot see keeps invariants of its own.
bool isOpenStruct(const Type &type) {
  return type.kind == Type::Kind::Struct && !type.tag.starts_with("std::") &&
         std::ranges::all_of(type.members, &Type::Member::isPublic);
}

/// Of a class around one pointer, such as a vector's iterator; else null.
const Type *iteratedBy(const Type &type) {
  return type.kind == Type::Kind::Struct && type.size == sizeof(Address) &&
                 type.members.size() == 1 &&
                 type.members[0].type->isPointer() &&
                 type.members[0].type->element->isPlain()
             ? type.members[0].type->element
             : nullptr;
}

/// An abstract class that the host derives from, to supply the data.
bool isSourceObject(const Type &type) {
  return type.kind == Type::Kind::Struct && !type.members.empty() &&
         type.members.front().name.starts_with("_vptr") &&
         hasWord(type.bareName, {"stream", "reader", "source", "input"});
}

bool pointsToData(const Type &type) {
  return type.mayPointToBytes() ||
         (type.isPointer() && type.element->isNumber() &&
          type.element->isPlain());
}

/// A pointer, an offset and a length.
std::vector<Pair> findSlices(const Candidates &all) {
  std::vector<Pair> slices;
  for (std::size_t i = 0; i + 2 < all.size(); ++i)
    if ((mayBeData(all[i]) || mayBeArray(all[i])) &&
        namesPosition(all[i + 1]) && mayBeLength(all[i + 2]))
      slices.push_back({&all[i], &all[i + 2], "len"});
  return slices;
}

class HeldDataFinder {
public:
  HeldDataFinder(const CapturedCall &call, const Owners &owners,
                 Structs structs)
      : call(call), owners(owners), structs(structs) {}

  CapturedFields run(const Signature &signature) && {
    const Candidates candidates = parameterCandidates(signature);
    for (const Pair &pair : findSlices(candidates))
      if (const Candidate *offset = findOffset(pair, candidates, {&call}))
        addSlice(pair, *offset);
    std::vector<Operand> operands;
    for (const Parameter &parameter : signature.parameters)
      if (parameter.location.kind != Location::Kind::Unknown)
        operands.push_back(operandOf(parameter));
    for (std::size_t i = 0; i < operands.size(); ++i) {
      name = fmt::format("bytes({})", operands[i].name);
      if (i + 1 < operands.size())
        addIterators(operands[i], operands[i + 1]);
      visit(operands[i], hasCallback(operands), 0);
    }
    for (const Field &field : inPlace)
      keep(field);
    return std::move(found);
  }

private:
  template <class Operands> static bool hasCallback(const Operands &operands) {
    return std::ranges::any_of(
        operands, [](const Operand &one) { return one.type->isCallback(); });
  }

  Address valueAt(const Place &place) const {
    return call.valueAt(place).value_or(0);
  }

  bool leadsToHosts(const Place &pointer) const {
    return call.holds(valueAt(pointer), 1) &&
           !owners.isLibrarys(valueAt(pointer));
  }

  std::optional<std::string> keep(Field field) {
    field.isGuess = field.isObserved = true;
    auto bytes = capturedBytes(field, call, field.domain.least);
    if (bytes && !bytes->empty() && found.layout.size() < mostCandidates &&
        std::ranges::count(found.layout, field) == 0)
      found.add(std::move(field), *bytes);
    return bytes;
  }

  void addInPlace(const Place &start, std::uint64_t size,
                  const std::string &named) {
    Field field{.name = named,
                .place = start,
                .storage = Field::Storage::InPlace,
                .domain = {size, size}};
    field.place.format.bits = 8;
    inPlace.push_back(std::move(field));
  }

  /// Where a span cannot be moved, it may still be changed where it is.
  void addSpans(Layout fields) {
    for (Field &field : fields) {
      field.name = name;
      // The host goes on from what the call leaves in its variables.
      field.stop = field.place.offsets.empty() ? Field::Stop::Never
                                               : Field::Stop::IfLonger;
      if (const auto bytes = keep(field))
        addInPlace(field.place.wordAt(0), bytes->size(), name);
    }
  }

  void addSlice(const Pair &pair, const Candidate &offset) {
    const std::uint64_t unit = elementSizeOf(*pair.pointer->type);
    if (pair.pointer->pointsToConst() || pair.pointer->uses.isRead)
      keep({.name = fmt::format("bytes({})", pair.pointer->name),
            .place = pair.pointer->place,
            .elementSize = unit,
            .ties = {{Tie::Measure::Length, pair.limit->name,
                      pair.limit->place}},
            .domain = {0, std::min<Wide>(pair.limit->place.format.most(),
                                         INT32_MAX / unit)},
            .lead = static_cast<std::uint64_t>(offset.valueIn(call)) * unit});
  }

  void addIterators(const Operand &first, const Operand &second) {
    const Type *element = iteratedBy(*first.type);
    if (element && first.type->name == second.type->name)
      addSpans(findSpans({{membersOf(first).front().place,
                           Neighbour::Sort::Pointer, element->size},
                          {membersOf(second).front().place,
                           Neighbour::Sort::Pointer, element->size}},
                         call, owners, false));
  }

  void addStream(const Place &pointer) {
    for (Field &field : findStreamSpans(pointer, call)) {
      field.name = name;
      keep(std::move(field));
    }
  }

  /// The place of a pointer to what a reference stands for.
  static std::optional<Place> pointerTo(const Operand &operand) {
    Place place = operand.place;
    if (operand.type->isPointer())
      return place;
    if (place.offsets.empty() || place.offsets.back() != 0)
      return std::nullopt;
    place.offsets.pop_back();
    return place;
  }

  void visit(const Operand &operand, bool isBesideCallback, unsigned hops) {
    const Type &type = operand.type->pointee();
    const auto pointer = pointerTo(operand);
    if (type.isInputStream() && pointer) {
      addStream(*pointer);
    } else if (type.isFunction()) {
      addVariables(operand.place);
    } else if (operand.type->isContainer() && hops > 0 &&
               structs == Structs::All) {
      addContainer(operand);
    } else if (pointer && !operand.type->isStream() &&
               (type.isCallback() || isSourceObject(type) ||
                (isBesideCallback && operand.type->pointsToVoid()))) {
      visitUntyped(*pointer, 0);
    } else if (isOpenStruct(type) && hops < mostHops &&
               !operand.type->isStream() &&
               (!pointer || leadsToHosts(*pointer))) {
      visitMembers(
          membersOf(operand.type->isPointer() ? targetOf(operand) : operand),
          hops);
    }
  }

  void addContainer(const Operand &operand) {
    if (auto field = shapeField(operand, {.hasLength = true})) {
      field->name = name;
      keep(std::move(*field));
    }
  }

  void visitMembers(const std::vector<MemberOperand> &members, unsigned hops) {
    std::vector<Neighbour> words;
    for (const MemberOperand &member : members)
      if (pointsToData(*member.type) &&
          !namesOutput({member, member.memberName}))
        words.push_back({member.place, Neighbour::Sort::Pointer,
                         elementSizeOf(*member.type)});
      else if (member.type->kind == Type::Kind::Integer)
        words.push_back({member.place, Neighbour::Sort::Number});
    if (structs != Structs::Sources || hasCallback(members))
      addSpans(findSpans(words, call, owners, structs == Structs::All));
    for (const MemberOperand &member : members)
      visit(member, hasCallback(members),
            hops + (member.type->isPointer() || member.type->isContainer()
                        ? 1
                        : 0));
  }

  /// The size of an object on the stack is not known, so few words are read.
  void visitUntyped(const Place &pointer, unsigned hops) {
    constexpr std::uint64_t onStack = 4;
    constexpr std::uint64_t most = 12;
    const Address start = valueAt(pointer);
    if (start % sizeof(Address) != 0 || !leadsToHosts(pointer) ||
        call.readStream(start))
      return;
    addStream(pointer);
    const Extent extent = call.extentOf(start);
    std::vector<Neighbour> words;
    for (std::uint64_t at = 0;
         at < (extent.isObject ? most : onStack) * sizeof(Address) &&
         call.holds(start + at, sizeof(Address));
         at += sizeof(Address))
      words.push_back({pointer.wordAt(at)});
    addSpans(findSpans(words, call, owners, true));
    for (const Neighbour &word : words)
      if (hops + 1 < mostHops && call.isWritable(valueAt(word.place)))
        visitUntyped(word.place, hops + 1);
  }

  /// They are found from the function's address, which holds in any process.
  void addVariables(const Place &callback) {
    const Address function = valueAt(callback);
    if (!owners.variablesOf)
      return;
    std::vector<Neighbour> words;
    unsigned arrays = 0;
    for (const AddressRange variable : owners.variablesOf(function)) {
      const Place place = callback.wordAt(variable.begin - function);
      if (isData(variable))
        addInPlace(place, variable.size(),
                   fmt::format("{}[{}]", name, arrays++));
      else if (variable.size() == sizeof(int))
        words.emplace_back(place, Neighbour::Sort::Number).place.format.bits =
            32;
      else
        for (Address at = variable.begin;
             at + sizeof(Address) <= variable.end &&
             words.size() < mostCandidates;
             at += sizeof(Address))
          words.push_back({callback.wordAt(at - function)});
    }
    addSpans(findSpans(words, call, owners, true));
  }

  /// A constant other than a format or a table of addresses, or a large buffer.
  bool isData(AddressRange variable) const {
    constexpr std::uint64_t largestState = 32;
    if (variable.size() < 4 || holdsAddress(variable, call))
      return false;
    if (call.isWritable(variable.begin))
      return variable.size() > largestState;
    const auto text = call.readString(variable.begin);
    return !text || text->size() + 1 != variable.size() ||
           text->size() > 2 * largestState ||
           text->find('%') == std::string::npos;
  }

  const CapturedCall &call;
  const Owners &owners;
  Structs structs;
  /// For the parameter that is being looked at.
  std::string name;
  CapturedFields found;
  Layout inPlace;
};

bool mayHold(const Type &given, unsigned hops) {
  const Type &type = given.pointee();
  if (type.isInputStream() || given.isCallback() || isSourceObject(type) ||
      iteratedBy(given))
    return true;
  return hops < mostHops && isOpenStruct(type) && !given.isStream() &&
         std::ranges::any_of(
             type.members,
             [&](const Type::Member &member) {
               return pointsToData(*member.type) ||
                      mayHold(*member.type, hops + 1);
             });
}

} // namespace

bool mayHoldData(const Signature &signature) {
  return !findSlices(parameterCandidates(signature)).empty() ||
         std::ranges::any_of(signature.parameters, [](const Parameter &one) {
           return mayHold(*one.type, 0);
         });
}

CapturedFields findHeldData(const Signature &signature,
                            const CapturedCall &call, const Owners &owners,
                            Structs structs) {
  return HeldDataFinder(call, owners, structs).run(signature);
}

CapturedFields findUnreadFiles(const CapturedCall &call) {
  CapturedFields found;
  for (const int number : call.unreadDescriptors()) {
    const Field field =
        number == 0
            ? Field{.kind = Field::Kind::StandardInput,
                    .name = standardInputName,
                    .isObserved = true}
            : Field{.kind = Field::Kind::HostFile,
                    .name = "file",
                    .isObserved = true,
                    .path = fmt::format("{}{}", descriptorFolder, number)};
    if (const auto bytes = capturedBytes(field, call, 0);
        bytes && !bytes->empty())
      found.add(field, *bytes);
  }
  return found;
}

} // namespace invivo
