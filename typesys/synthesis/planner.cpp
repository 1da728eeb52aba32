#include "typesys/synthesis/planner.h"

#include "typesys/inference/proposals.h"
#include "typesys/support/names.h"
#include "typesys/support/words.h"

namespace invivo::synthesis {
namespace {

using Kind = Argument::Kind;
using Holder = Argument::Holder;

/// Unlike doc_delete_item, after which the object itself lives on. The last
/// words may name the object's type, as in image_destroy_reader.
bool namesEndingOfAll(const std::string &name, const std::string &type = "") {
  std::vector<std::string> words = wordsOf(name);
  const std::vector<std::string> ofType = wordsOf(type);
  while (!words.empty() && !suggests(words.back(), Meaning::Ends) &&
         (suggests(words.back(), Meaning::Whole) ||
          std::ranges::count(ofType, words.back()) > 0))
    words.pop_back();
  return name.starts_with('~') ||
         (!words.empty() && suggests(words.back(), Meaning::Ends));
}

/// With several casts, the code tells the kinds of object apart itself.
std::uint64_t findCastSize(const Effects &effects, std::uint64_t declared) {
  std::vector<std::uint64_t> others = effects.views;
  std::erase(others, declared);
  return declared != 0 && others.size() == 1 && others.front() > declared
             ? others.front()
             : 0;
}

class Planner {
public:
  Planner(const std::string &function, const Profile &profile,
          const Calls &calls, ObjectTypes &types)
      : profile(profile), signature(profile.signature), types(types),
        name(function.substr(function.rfind(':') + 1)),
        candidates(parameterCandidates(signature)),
        pairs(findPairs(candidates, calls)),
        proposals(proposeBlocks(signature, candidates, calls)) {
    driver.function = function;
    driver.usesVariables = profile.usesVariables;
  }

  Result<Driver> plan() && {

    if (signature.parameters.size() >= mostArguments)
      return fail("it has more than {} parameters", mostArguments - 1);
    driver.isMethod = !signature.parameters.empty() &&
                      signature.parameters.front().name == "this";
    if (driver.isMethod &&
        std::ranges::count(signature.parameters, "vtt", &Parameter::name) > 0)
      return fail("it is only for a base within another object");
    for (std::size_t i = 0; i < signature.parameters.size(); ++i)
      driver.arguments.push_back(INVIVO_TRY(planArgument(i)));
    for (const Pair &pair : pairs)
      tie(pair);
    settleObjects();
    describeResult();
    driver.isSetter = isSetter();
    if (signature.isVariadic) {
      if (driver.arguments.empty() ||
          driver.arguments.back().kind != Kind::Number ||
          !signature.parameters.back().type->isNumber() ||
          driver.arguments.back().format.isFloat)
        return fail("it takes variable arguments, and no number says which");
      driver.keyPosition = driver.arguments.size() - 1;
    }
    return std::move(driver);
  }

private:
  const Candidate *candidateAt(std::size_t position) const {
    const auto found =
        std::ranges::find(candidates, position, &Candidate::position);
    return found == candidates.end() ? nullptr : &*found;
  }

  static void planNumber(const Type &type, Argument &argument) {
    argument.kind = Kind::Number;
    argument.format = {static_cast<std::uint8_t>(8 * type.size), type.isSigned,
                       type.kind == Type::Kind::Float};
    if (type.kind == Type::Kind::Bool) {
      argument.values = {0, 1};
      argument.valueNames = {"false", "true"};
      // A header with a typedef of its own need not have those names.
      if (type.bareName != "bool" && type.bareName != "_Bool")
        argument.valueNames = {"0", "1"};
    }
    if (type.kind != Type::Kind::Enum)
      return;
    argument.values.clear();
    for (const Type::Enumerator &enumerator : type.enumerators)
      if (!enumerator.isSentinel() || &enumerator == type.enumerators.data()) {
        argument.values.push_back(static_cast<std::int64_t>(enumerator.value));
        argument.valueNames.push_back(enumerator.name);
      }
  }

  static void assumeSize(const Uses &uses, Argument &argument) {
    argument.size = uses.fixedBytes != 0 ? uses.fixedBytes : assumedSize;
    argument.isGuess = argument.size != uses.declared.bytes;
  }

  /// False unless inference has taken it for data.
  bool planData(const Candidate &candidate, Argument &argument) const {
    const auto proposal =
        std::ranges::find(proposals, candidate.position,
                          [](const auto &one) { return one.subject.position; });
    if (proposal == proposals.end() || candidate.type->isContainer())
      return false;
    // A string's address is only passed so that it can be moved on. Otherwise
    // this is a list.
    if (candidate.name.starts_with('*') && proposal->ties.empty() &&
        !profile.effects[candidate.position].isWritten)
      return false;
    const Uses &uses = candidate.uses;
    argument.elementSize = elementSizeOf(*candidate.type);
    argument.holder =
        candidate.name.starts_with('*') ? Holder::Pointer : Holder::None;
    argument.kind =
        proposal->kind == Proposal::Kind::Output ? Kind::Output
        : proposal->kind == Proposal::Kind::String || !uses.asString.empty()
            ? Kind::String
            : Kind::Buffer;
    if (!proposal->ties.empty()) {
      argument.isGuess = proposal->isGuess || proposal->isKept;
    } else if (argument.kind != Kind::String) {
      assumeSize(uses, argument);
      argument.kind =
          argument.kind == Kind::Output ? Kind::Storage : Kind::Buffer;
    } else if (candidate.type->pointsToChar() &&
               (!uses.asPath.empty() || namesPath(candidate))) {
      argument.kind = Kind::File;
    }
    return true;
  }

  Result<> planContainer(const Type &type, bool isByAddress,
                         Argument &argument) const {
    const bool isView = type.kind == Type::Kind::View;
    if (!type.element->isPlain() || isView == isByAddress || type.count != 0 ||
        (type.isOfLibcxx && type.bareName.starts_with("basic_string")))
      return fail("a {}", type.name);
    argument.holder = type.kind == Type::Kind::String     ? Holder::String
                      : !isView                           ? Holder::Vector
                      : type.bareName.starts_with("span") ? Holder::Span
                                                          : Holder::StringView;
    argument.kind =
        argument.holder == Holder::String ? Kind::String : Kind::Buffer;
    argument.elementSize = elementSizeOf(type);
    argument.mayBeNull = false;
    return {};
  }

  void planPointerToPointer(const Type &inner, const Effects &effects,
                            Argument &argument) {
    argument.type = types.targetOf(inner);
    const bool isInput = effects.isRead && !effects.isWritten;
    if (argument.type != none && types.isFunction(argument.type))
      argument.type = none;
    if (argument.type != none) {
      argument.holder = Holder::Pointer;
      argument.kind = isInput || suggests(name, Meaning::Ends) ? Kind::Object
                                                               : Kind::Storage;
    } else if (inner.mayPointToBytes() && !inner.pointsToVoid() &&
               !effects.isWritten) {
      argument.kind = Kind::Strings;
    } else {
      argument.kind = isInput && inner.element->isFunction() ? Kind::Invented
                                                             : Kind::Storage;
    }
    argument.size = sizeof(Address);
    argument.isGuess = true;
  }

  Result<> planPointer(const Parameter &parameter, const Effects &effects,
                       Argument &argument) {
    const Type &type = *parameter.type;
    const Type &element = *type.element;
    const Uses &uses = parameter.uses;
    argument.type = types.targetOf(type);
    if (type.isVaList())
      return fail("a va_list");
    if (element.isContainer())
      return planContainer(element, true, argument);
    if (type.isStream()) {
      argument.kind = Kind::Stream;
    } else if (element.isFunction()) {
      argument.kind = Kind::Callback;
      if (const Type *result = element.result;
          result && result->isNumber() && result->kind != Type::Kind::Float)
        argument.size = result->size;
    } else if (argument.type != none) {
      argument.kind = Kind::Object;
      argument.size = std::min(element.size, largestBlock);
      argument.castSize = findCastSize(effects, element.size);
    } else if (element.isPointer()) {
      planPointerToPointer(element, effects, argument);
    } else if (element.kind == Type::Kind::Void) {
      const bool isUsed = effects.isRead || effects.isWritten;
      argument.kind = isUsed ? Kind::Invented : Kind::Context;
      argument.type = isUsed ? none : types.untyped();
      argument.isGuess = effects.isStored;
    } else if (!uses.asFormat.empty()) {
      return fail("a format");
    } else if (element.isNumber() && effects.isRead &&
               (type.kind == Type::Kind::Reference ||
                uses.fixedBytes == element.size)) {
      planNumber(element, argument);
      argument.holder = Holder::Pointer;
    } else {
      argument.kind =
          effects.isRead && element.isPlain() ? Kind::Buffer : Kind::Storage;
      argument.elementSize = elementSizeOf(type);
      assumeSize(uses, argument);
    }
    return {};
  }

  Result<> planKind(std::size_t position, Argument &argument) {
    const Parameter &parameter = signature.parameters[position];
    const Type &type = *parameter.type;
    const Candidate *candidate = candidateAt(position);
    if (!candidate)
      return fail("{}", type.limitation.empty()
                            ? "of a type that is not modelled"
                            : type.limitation);
    if (types.targetOf(type) == none && planData(*candidate, argument))
      return {};
    if (type.isContainer())
      return planContainer(type, parameter.isIndirect, argument);
    if (type.element)
      return planPointer(parameter, profile.effects[position], argument);
    if (mayBeDescriptor(*candidate)) {
      argument.kind = Kind::Descriptor;
    } else if (type.isNumber()) {
      planNumber(type, argument);
    } else if (type.isPlain() && !parameter.isIndirect) {
      argument.kind = Kind::Record;
      argument.size = type.size;
    } else {
      return fail("{}", type.limitation.empty() ? "a " + type.name + " by value"
                                                : type.limitation);
    }
    return {};
  }

  Result<Argument> planArgument(std::size_t position) {
    const Parameter &parameter = signature.parameters[position];
    const Effects &effects = profile.effects[position];
    Argument argument{.name = parameter.name,
                      .typeName = parameter.type->name,
                      .location = parameter.location,
                      .secondHalf = parameter.secondHalf,
                      .values = effects.numbers,
                      .mayBeNull = effects.isCheckedForNull &&
                                   !parameter.uses.declared.isNonnull &&
                                   parameter.type->isPointer() &&
                                   parameter.name != "this",
                      .texts = effects.texts};
    if (const Result<> planned = planKind(position, argument); !planned)
      return fail("its parameter '{}' is {}", parameter.name,
                  planned.error().message);
    if (!argument.isInRange())
      return fail("its parameter '{}' is too large", parameter.name);
    return argument;
  }

  void tie(const Pair &pair) {
    Argument &block = driver.arguments[pair.pointer->position];
    if (block.kind != Kind::Buffer && block.kind != Kind::String &&
        block.kind != Kind::Output)
      return;
    // A number that is put to some use, but never compared or made a bound,
    // need not be the size of what is read at fixed places.
    if (const Effects &effects = profile.effects[pair.limit->position];
        block.kind == Kind::Buffer && effects.isUsed && !effects.isCompared &&
        !pair.pointer->isBoundedBy(*pair.limit))
      block.size = std::min(pair.pointer->uses.fixedBytes, largestBlock);
    Argument &limit = driver.arguments[pair.limit->position];
    limit.kind = pair.measure == "end" ? Kind::End : Kind::Length;
    limit.holder =
        pair.limit->name.starts_with('*') ? Holder::Pointer : Holder::None;
    limit.measured = pair.pointer->position;
    limit.elementSize = pair.measure == "len" ? block.elementSize : 1;
    limit.format = pair.limit->place.format;
    limit.size = 0;
    limit.mayBeNull = limit.isGuess = false;
    limit.values.clear();
  }

  bool isConstructor() const {
    return driver.isMethod &&
           (driver.function.ends_with("::" + name + "::" + name) ||
            driver.function == name + "::" + name);
  }

  void settleObject(std::size_t position, bool isFirst, bool isLast) {
    Argument &argument = driver.arguments[position];
    const Effects &effects = profile.effects[position];
    const bool isOnlyWritten = effects.isWritten && !effects.isRead;
    const bool isMade =
        isFirst && (isConstructor() || (suggests(name, Meaning::Initialises) &&
                                        (effects.isCleared || isOnlyWritten)));
    // As in parse(parser, &document), which reads what it has put there.
    const bool isFilled = !isFirst && effects.isCleared;
    if (argument.holder == Holder::None && argument.size != 0 &&
        (isMade || isFilled ||
         (!isFirst && isOnlyWritten && !effects.isStored))) {
      argument.kind = Kind::Storage;
      argument.mayBeNull &= !isMade;
      argument.isGuess = isFilled;
      argument.type = isMade || isFilled ? argument.type : none;
    } else if (effects.isFreed || name.starts_with('~')) {
      argument.fate = Fate::Released;
    } else if (!isFirst && effects.isStored) {
      argument.fate = effects.isWritten ? Fate::TakenOver : Fate::Kept;
    } else if (isLast && (isFirst ? namesEndingOfAll(
                                        name, argument.typeName + ' ' +
                                                  signature.parameters[position]
                                                      .type->pointee()
                                                      .bareName)
                                  : suggests(name, Meaning::Ends))) {
      argument.fate = Fate::Kept;
    }
  }

  void settleObjects() {
    std::vector<std::size_t> objects;
    for (std::size_t i = 0; i < driver.arguments.size(); ++i)
      if (driver.arguments[i].kind == Kind::Object)
        objects.push_back(i);
    for (const std::size_t position : objects)
      settleObject(position, position == objects.front(),
                   position == objects.back());
    driver.isLast = objects.empty() && namesEndingOfAll(name);
  }

  bool isSetter() const {
    const std::vector<Argument> &all = driver.arguments;
    if (all.empty() || !driver.givenTypes().empty() || driver.endsItsObject())
      return false;
    if (all.front().kind != Kind::Object)
      return driver.usesVariables &&
             std::ranges::all_of(all, [](const Argument &one) {
               return one.kind == Kind::Number;
             });
    return profile.effects.front().isWritten &&
           std::all_of(all.begin() + 1, all.end(), [](const Argument &one) {
             return one.kind == Kind::Number || one.kind == Kind::String ||
                    one.kind >= Kind::Callback;
           });
  }

  void describeResult() {
    const Type &result = *signature.result;
    if (profile.returnsInMemory) {
      driver.arguments.push_back({.kind = Kind::Storage,
                                  .name = returnedName,
                                  .typeName = result.name + " *",
                                  .location = {Location::Kind::Register, 0},
                                  .size = std::min(result.size, largestBlock)});
      return;
    }
    // A count or an index says nothing of failure by being large.
    if (result.kind == Type::Kind::Bool ||
        ((result.kind == Type::Kind::Integer ||
          result.kind == Type::Kind::Enum) &&
         (result.isSigned || profile.success))) {
      driver.statusBits = 8 * result.size;
      driver.success = profile.success;
    }
    driver.resultName = result.name;
    driver.resultType = types.targetOf(result);
    if (driver.resultType != none && types.isFunction(driver.resultType))
      driver.resultType = none;
  }

  const Profile &profile;
  const Signature &signature;
  ObjectTypes &types;
  /// Without scopes.
  const std::string name;
  const Candidates candidates;
  const std::vector<Pair> pairs;
  const Proposals proposals;
  Driver driver;
};

} // namespace

Result<Driver> planDriver(const std::string &function, const Profile &profile,
                          const Calls &calls, ObjectTypes &types) {
  return Planner(function, profile, calls, types).plan();
}

} // namespace invivo::synthesis
