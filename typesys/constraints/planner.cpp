#include "typesys/constraints/planner.h"

#include "typesys/constraints/quantities.h"
#include "typesys/inputs/captured_fields.h"
#include "typesys/support/text.h"

#include <algorithm>

namespace invivo {
namespace {

using Kind = Field::Kind;
using Node = Network::Node;

/// The capacity that an output gets at most, unless it had or is given more.
constexpr Wide usualOutput = 4096;
/// A bound beyond this comes from a type, not from a user.
constexpr Wide largestOutput = 1 << 28;

struct Draft {
  Field field;
  const Subject *subject = nullptr;
  Node node = Network::zero;
  std::string captured;
  /// The host's block, without a terminator; empty for other kinds.
  AddressRange block;
};

/// By a common convention, a length of -1 asks for the string's own.
void takeMinusOneAsString(Field &field, const CapturedCall &call) {
  if (field.isInMemory() && field.storage == Field::Storage::Borrowed &&
      std::erase_if(field.ties, [&](const Tie &tie) {
        return tie.measure == Tie::Measure::Length &&
               tie.place.format.bits >= 32 &&
               call.valueAt(tie.place) == tie.place.format.numberOf(~0ULL);
      }) > 0)
    field.kind = Kind::String;
}

class Planner {
public:
  Planner(const Selection &selection, const Signature &signature,
          const CapturedCall &call)
      : selection(selection), signature(signature), call(call),
        quantities(call) {}

  /// Needs nothing of the call, so its errors are the user's mistakes.
  Result<> gather() {
    for (const Subject &subject : selection.subjects) {
      Draft draft{subject.field, &subject};
      takeMinusOneAsString(draft.field, call);
      // A char array need not hold a string.
      if (draft.field.storage == Field::Storage::InPlace &&
          draft.field.kind == Kind::String &&
          capturedLength(draft.field, call).value_or(Domain::unbounded) >
              draft.field.domain.most) {
        draft.field.kind = Kind::Buffer;
        draft.field.domain.least = ++draft.field.domain.most;
      }
      draft.node = quantities.addSubject(draft.field);
      if (subject.isFuzzed)
        drafts.push_back(std::move(draft));
    }
    for (const Bound &bound : selection.bounds)
      INVIVO_TRY(quantities.addBound(bound));
    return {};
  }

  /// An error is an obstacle.
  Result<PlannedCall> fit() {
    for (Draft &draft : drafts)
      INVIVO_TRY(readCaptured(draft));
    for (const Bound &bound : selection.bounds)
      if (const std::string breach = quantities.describeBreach(bound);
          !breach.empty() && !bound.isLenient)
        return contradiction(bound.source, bound.isGiven, breach);
    takeElements();
    for (Draft &draft : drafts)
      INVIVO_TRY(keepAliases(draft));
    INVIVO_TRY(fixTheRest());
    PlannedCall planned;
    for (Draft &draft : drafts) {
      INVIVO_TRY(setBounds(draft));
      planned.layout.push_back(draft.field);
      planned.captured.push_back(std::move(draft.captured));
    }
    return planned;
  }

  bool contradictsUser = false;

private:
  struct Element {
    Node block;
    Node node;
    Operand operand;
  };

  tl::unexpected<Error> contradiction(const Constraint &rule, bool isGiven,
                                      const std::string &fact) {
    contradictsUser = isGiven;
    if (!isGiven)
      return fail("this call breaks what the others show ({})", rule.text);
    return fail("{} contradicts the captured call, in which {}; change it, or "
                "choose other calls with 'when'",
                rule.describe(), fact);
  }

  Result<> readCaptured(Draft &draft) {
    const Field &field = draft.field;
    const Rule &rule = draft.subject->rule;
    std::optional<Wide> length = quantities.capturedValue(draft.node);
    if (!length && field.kind == Kind::Output)
      length = evidentLength(draft.subject->operand, call);
    auto bytes = capturedBytes(field, call, length.value_or(-1));
    if (!bytes && field.isExternal())
      return fail("{}{}the image holds nothing to read for {}; check with "
                  "'invivo inspect' that the argument is a path or an open "
                  "stream, and that the host reads it, within --file-limit",
                  rule.origin, rule.origin.empty() ? "" : ": ",
                  describeConstraints({field}).front());
    if (!bytes)
      return contradiction(rule, field.isGiven, describeMisfit(field, length));
    draft.captured = std::move(*bytes);
    if (field.hasContent())
      length = draft.captured.size() / field.elementSize;
    quantities.setCapturedValue(draft.node, length.value_or(0));
    if (field.isInMemory() || field.kind == Kind::Output) {
      const Address start = capturedStart(field, call).value_or(0);
      draft.block = {
          start,
          static_cast<Address>(start + length.value_or(0) * field.elementSize)};
    }
    return {};
  }

  std::string describeMisfit(const Field &field,
                             std::optional<Wide> length) const {
    if (!call.canChange(field.place) || (field.kind != Kind::String && !length))
      return fmt::format("'{}' or its length is behind a null pointer, in "
                         "read-only memory, or not known",
                         field.name);
    if (field.kind == Kind::String)
      return fmt::format("'{}' is no such string", field.name);
    return fmt::format(
        "'{}' does not point to {} elements that can be replaced", field.name,
        length.value_or(0));
  }

  /// A number within a fuzzed block is bounded there, not set apart from it.
  void takeElements() {
    const auto take = [&](Node node, const Operand &operand) {
      const auto address = call.addressOf(operand.place);
      const auto holder = std::ranges::find_if(drafts, [&](const Draft &draft) {
        return address && draft.field.isInMemory() &&
               draft.block.contains(*address);
      });
      if (holder == drafts.end() || !address)
        return false;
      elements.push_back({holder->node, node, operand});
      Place &place = elements.back().operand.place;
      place = {{},
               {*address - holder->block.begin},
               place.shift,
               place.format,
               false};
      quantities.network.require(holder->node, Comparison::Greater,
                                 Network::zero,
                                 (place.offsets.front() + place.span() - 1) /
                                     holder->field.elementSize);
      return true;
    };
    for (const auto &[node, operand] : quantities.otherValues)
      take(node, operand);
    for (std::size_t i = drafts.size(); i-- > 0;)
      if (drafts[i].field.kind == Kind::Number &&
          take(drafts[i].node, drafts[i].subject->operand))
        drafts.erase(drafts.begin() + static_cast<std::ptrdiff_t>(i));
  }

  /// Pointers into a block move with it.
  Result<> keepAliases(Draft &draft) {
    Field &field = draft.field;
    if (draft.block.begin == 0 || field.storage == Field::Storage::InPlace)
      return {};
    for (const Operand &other :
         neighboursOf(draft.subject->operand, signature)) {
      const Address at = call.valueAt(other.place).value_or(0);
      const bool isEnd = at == draft.block.end && other.type->mayPointToBytes();
      const auto isIt = [&](const auto &one) {
        return one.place.isSameSpot(other.place);
      };
      if (!(draft.block.contains(at) || isEnd) ||
          std::ranges::any_of(field.ties, isIt))
        continue;
      const bool isFuzzed = std::ranges::any_of(drafts, [&](const Draft &one) {
        return isIt(one.field) || std::ranges::any_of(one.field.ties, isIt);
      });
      if (isFuzzed && at == draft.block.end)
        continue;
      if (isFuzzed || !call.canChange(other.place))
        return fail("{}: '{}' points into '{}', so the two cannot be fuzzed "
                    "apart; fuzz only one",
                    draft.subject->rule.describe(), other.name, field.name);
      const std::uint64_t offset = at - draft.block.begin;
      field.ties.push_back({isEnd ? Tie::Measure::End : Tie::Measure::Inside,
                            "", other.place, offset});
      if (!isEnd && offset > 0)
        quantities.network.require(draft.node, Comparison::Greater,
                                   Network::zero, offset / field.elementSize);
    }
    return {};
  }

  Result<> fixTheRest() {
    std::vector<Node> free;
    std::ranges::transform(drafts, std::back_inserter(free), &Draft::node);
    std::ranges::transform(elements, std::back_inserter(free), &Element::node);
    if (!quantities.fixAllBut(free))
      return fail("its constraints cannot hold beside the arguments that keep "
                  "their values; fuzz those too, or drop their constraints");
    Network &network = quantities.network;
    for (const Draft &draft : drafts)
      if (draft.field.kind == Kind::Output &&
          network.most(draft.node) > largestOutput)
        network.require(
            draft.node, Comparison::AtMost, Network::zero,
            std::max({usualOutput, network.least(draft.node),
                      quantities.capturedValue(draft.node).value_or(0)}));
    return {};
  }

  Result<> setBounds(Draft &draft) {
    Field &field = draft.field;
    Domain &domain = field.domain;
    const Domain ofType = domain;
    const Wide captured = quantities.capturedValue(draft.node).value_or(0);
    // The host's own value is as good as those that the type declares.
    if (!domain.choices.empty() && !domain.allows(captured))
      domain.choices.push_back(captured);
    quantities.narrow(draft.node, domain);
    for (std::size_t i = 0; &drafts[i] != &draft; ++i)
      quantities.relate(draft.node, drafts[i].node, i, field.relations);
    if (field.kind == Kind::Number && domain == ofType) {
      domain.least = std::min(domain.least, captured);
      domain.most = std::max(domain.most, captured);
    }
    if (field.isExternal() && (domain.least > 0 || !field.relations.empty()))
      return fail("{}: the length of a file or stream can only have a constant "
                  "upper bound",
                  draft.subject->rule.describe());
    for (const Element &element : elements) {
      if (element.block != draft.node)
        continue;
      ElementRule rule{element.operand.name, element.operand.place};
      quantities.narrow(element.node, rule.domain);
      if (field.kind == Kind::String && rule.domain.allows(0))
        rule.domain.excluded.push_back(0);
      INVIVO_TRY(checkStandsAlone(element));
      field.elementRules.push_back(std::move(rule));
    }
    return {};
  }

  Result<> checkStandsAlone(const Element &element) const {
    std::vector<Relation> relations;
    for (const Draft &other : drafts)
      quantities.relate(element.node, other.node, 0, relations);
    for (const Element &other : elements)
      if (&other != &element)
        quantities.relate(element.node, other.node, 0, relations);
    if (relations.empty())
      return {};
    return fail("'{}' is part of a fuzzed buffer, so it can only be compared "
                "with what is not fuzzed; drop that constraint",
                element.operand.name);
  }

  const Selection &selection;
  const Signature &signature;
  const CapturedCall &call;
  Quantities quantities;
  std::vector<Draft> drafts;
  std::vector<Element> elements;
};

} // namespace

Result<PlannedCall> planCall(const Selection &selection,
                             const Signature &signature,
                             const CapturedCall &call) {
  Planner planner(selection, signature, call);
  INVIVO_TRY(planner.gather());
  auto planned = planner.fit();
  return planned ? std::move(*planned)
                 : PlannedCall{.obstacle = planned.error().message,
                               .contradictsUser = planner.contradictsUser};
}

std::vector<Operand> neighboursOf(const Operand &operand,
                                  const Signature &signature) {
  std::vector<Operand> pointers;
  const auto add = [&](const Operand &candidate) {
    const bool isView = candidate.type->kind == Type::Kind::View;
    if (candidate.name != operand.name &&
        (candidate.type->isPointer() || isView))
      pointers.push_back(pointerOf(candidate));
  };
  for (const Parameter &parameter : signature.parameters) {
    const Operand whole = operandOf(parameter);
    add(whole);
    const Operand inner = whole.type->isPointer() ? targetOf(whole) : whole;
    if (whole.type->isPointer() && parameter.uses.isRead)
      add(inner);
    if (inner.type->kind != Type::Kind::Struct)
      continue;
    const std::vector<MemberOperand> members = membersOf(inner);
    if (std::ranges::count(members, operand.name, &Operand::name) > 0)
      std::ranges::for_each(members, add);
  }
  return pointers;
}

} // namespace invivo
