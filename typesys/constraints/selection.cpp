#include "typesys/constraints/selection.h"

#include "typesys/constraints/shapes.h"

#include <algorithm>

namespace invivo {
namespace {

using Form = Constraint::Form;
using Measure = Term::Measure;

constexpr std::size_t mostFields = 256;
constexpr std::size_t mostBlocks = 64;

struct Clause : ResolvedConstraint {
  Rule rule;

  const std::string &subject() const { return left.operand.name; }
  bool isOnLength() const {
    return left.measure > Measure::Value && !left.isCaptured;
  }
  bool isTie() const {
    return isOnLength() && comparison == Comparison::Equal &&
           right.measure == Measure::Value && !right.isCaptured;
  }
  /// It says what a pointer leads to, or how long that is.
  bool isShape() const {
    return rule.form == Form::Compare
               ? isOnLength() && comparison == Comparison::Equal
               : rule.form != Form::Flags;
  }
  /// A number that is given a range is meant to vary.
  bool opensNumber() const {
    return rule.form == Form::Flags ||
           (rule.form == Form::Compare && !left.isCaptured && !isOnLength() &&
            left.operand.type->isNumber() && comparison != Comparison::Equal &&
            (right.isConstant() || right.isCaptured));
  }
};

using Clauses = std::vector<Clause>;

Result<Clauses> resolveAll(const std::vector<Rule> &rules,
                           const Signature &signature) {
  Clauses clauses;
  for (const Rule &rule : rules) {
    clauses.push_back({INVIVO_TRY(resolve(rule, signature)), rule});
    if (clauses.back().left.isConstant())
      clauses.back().left.operand.name = standardInputName;
  }
  return clauses;
}

class Selector {
public:
  Selector(Clauses given, Clauses inferred,
           const std::set<std::string> &withdrawn)
      : given(std::move(given)), inferred(std::move(inferred)),
        withdrawn(withdrawn) {}

  /// Whether the constraints name data to fuzz, in place of the inferred.
  bool namesData() const {
    return std::ranges::any_of(given, [&](const Clause &clause) {
      return clause.isShape() && !hasForm(clause.subject(), Form::Output);
    });
  }

  Result<> chooseConstrained() {
    for (const Clause &clause : given)
      if (clause.isShape() || clause.isOnLength() || clause.opensNumber())
        INVIVO_TRY(choose(clause.left.operand, clause.rule, true));
    return {};
  }

  Result<> choose(const Operand &operand, const Rule &rule, bool isGiven) {
    const Result<> chosen = tryToChoose(operand, rule, isGiven);
    if (!chosen && rule.isLenient)
      selection.notes.push_back(chosen.error().message);
    return rule.isLenient ? Result<>() : chosen;
  }

  Result<Selection> finish() && {
    // Lengths that are not fuzzed can still bound what is.
    for (const Clause &clause : given)
      if (clause.isShape() && !find(clause.subject()) && !clause.rule.isLenient)
        selection.subjects.push_back(
            INVIVO_TRY(shape(clause.left.operand, clause.rule)));
    for (const Clause &clause : given)
      addBound(clause, true);
    for (const Clause &clause : inferred)
      if (find(clause.subject()) && isLeftToInference(clause))
        addBound(clause, false);
    for (Subject &subject : selection.subjects) {
      subject.isFuzzed &=
          subject.field.kind != Field::Kind::Output || canVary(subject);
      subject.field.isGiven |=
          std::ranges::any_of(given, [&](const Clause &clause) {
            return mentions(clause, subject.field);
          });
    }
    std::vector<Subject> ordered;
    for (const bool hasContent : {true, false})
      std::ranges::copy_if(selection.subjects, std::back_inserter(ordered),
                           [&](const Subject &one) {
                             return one.field.hasContent() == hasContent;
                           });
    selection.subjects = std::move(ordered);
    if (selection.subjects.size() > mostFields ||
        std::ranges::count_if(selection.subjects, [](const Subject &one) {
          return one.field.kind != Field::Kind::Number;
        }) > static_cast<std::ptrdiff_t>(mostBlocks))
      return fail("{}: that is more than the limit of {} values and {} buffers "
                  "for one point; name single fields",
                  selection.subjects.back().rule.describe(), mostFields,
                  mostBlocks);
    return std::move(selection);
  }

private:
  Subject *find(const std::string &name) {
    const auto found =
        std::ranges::find(selection.subjects, name, [](const Subject &subject) {
          return subject.field.name;
        });
    return found == selection.subjects.end() ? nullptr : &*found;
  }

  bool hasForm(const std::string &name, Form form) const {
    return std::ranges::any_of(given, [&](const Clause &clause) {
      return clause.subject() == name && clause.rule.form == form;
    });
  }

  static bool mentions(const Clause &clause, const Field &field) {
    return std::ranges::any_of(
        std::array{&clause.left, &clause.right}, [&](const Quantity *side) {
          const std::string &name = side->operand.name;
          return name == field.name ||
                 std::ranges::count(field.ties, name, &Tie::name) > 0;
        });
  }

  /// The user's word on an argument replaces what was inferred of its kind. Its
  /// length and its limits stay, until the user gives one of those too.
  bool isLeftToInference(const Clause &guess) const {
    const bool isLimit = guess.isOnLength() && !guess.isShape();
    return std::ranges::none_of(given, [&](const Clause &clause) {
      if (guess.isTie() && guess.right.name() == clause.right.name() &&
          clause.isTie())
        return true;
      if (guess.isTie() && guess.right.name() == clause.subject() &&
          clause.isShape())
        return true;
      if (clause.subject() != guess.subject())
        return false;
      const Form form = clause.rule.form;
      if (form == Form::File || form == Form::Stream)
        return true;
      if (isLimit)
        return clause.isOnLength() && !clause.isTie();
      return (clause.isShape() || clause.opensNumber()) &&
             !(form != Form::Compare && guess.isTie());
    });
  }

  /// The user's, and then those of inference that still count.
  template <class Test> std::vector<const Clause *> clausesWhere(Test test) {
    std::vector<const Clause *> found;
    for (const Clause &clause : given)
      if (test(clause))
        found.push_back(&clause);
    for (const Clause &clause : inferred)
      if (test(clause) && isLeftToInference(clause))
        found.push_back(&clause);
    return found;
  }

  bool hasLength(const Operand &operand) {
    return !clausesWhere([&](const Clause &clause) {
              return clause.subject() == operand.name &&
                     (clause.isShape() || clause.isOnLength());
            }).empty();
  }

  Result<Subject> shape(const Operand &operand, const Rule &rule) {
    Subject subject{.operand = operand, .rule = rule};
    Shape wanted;
    for (const Clause *clause : clausesWhere([&](const Clause &candidate) {
           return candidate.subject() == operand.name;
         })) {
      if (clause->rule.form == Form::Flags)
        wanted.changingBits = clause->right.constant;
      if (!clause->isShape())
        continue;
      subject.rule = clause->rule;
      wanted.isGuess |= clause->rule.isGuess;
      wanted.hasLength |= clause->rule.form == Form::Compare;
      if (clause->isTie())
        wanted.ties.push_back(
            tieOf(clause->left.measure, clause->right.operand));
      if (clause->rule.form == Form::Compare)
        continue;
      if (wanted.form != Form::Compare && wanted.form != clause->rule.form)
        return fail(
            "{}: two constraints say different things of '{}'; drop one",
            clause->rule.describe(), operand.name);
      wanted.form = clause->rule.form;
    }
    auto field = shapeField(operand, wanted);
    if (!field)
      return fail("{}: {}", subject.rule.describe(), field.error().message);
    subject.field = std::move(*field);
    return subject;
  }

  Result<> tryToChoose(const Operand &operand, const Rule &rule, bool isGiven) {
    if (find(operand.name) || withdrawn.contains(operand.name))
      return {};
    const auto ties = clausesWhere([&](const Clause &clause) {
      return clause.isTie() && clause.right.operand.name == operand.name;
    });
    for (const Clause *tie : ties)
      INVIVO_TRY(tryToChoose(tie->left.operand, rule, isGiven));
    if (!ties.empty())
      return {};
    const Type *type = operand.type;
    if (type && !hasLength(operand)) {
      if (type->isPointer() && !type->mayPointToBytes() && !type->isStream() &&
          type->element->kind != Type::Kind::Character)
        return tryToChoose(targetOf(operand), rule, isGiven);
      if (type->kind == Type::Kind::Struct ||
          (type->kind == Type::Kind::Array &&
           (operand.isInRegister() || !type->isPlain())))
        return chooseParts(operand, rule, isGiven);
    }
    Subject subject = INVIVO_TRY(shape(operand, rule));
    subject.isFuzzed = true;
    subject.field.isGiven = isGiven;
    subject.field.isGuess |= rule.isGuess;
    if (!isGiven && subject.field.kind == Field::Kind::Number)
      subject.field.stop = Field::Stop::IfChanged;
    selection.subjects.push_back(std::move(subject));
    return {};
  }

  /// Pointers in it are only followed where a constraint says how far.
  Result<> chooseParts(const Operand &whole, Rule rule, bool isGiven) {
    rule.isLenient = true;
    std::vector<MemberOperand> parts = membersOf(whole);
    for (std::uint64_t i = 0; i < std::min(whole.type->count, mostFields); ++i)
      parts.push_back({elementOf(whole, i)});
    for (const MemberOperand &part : parts) {
      if (selection.subjects.size() > mostFields)
        break;
      const bool isTied =
          !clausesWhere([&](const Clause &clause) {
             return clause.isTie() && clause.right.operand.name == part.name;
           }).empty();
      if (!part.isPublic ||
          (part.type->isPointer() && !hasLength(part) && !isTied))
        selection.notes.push_back(fmt::format(
            "{}: '{}' keeps the host's value, as it is {}", rule.describe(),
            part.name,
            part.isPublic ? "a pointer with no constraint" : "not public"));
      else
        INVIVO_TRY(choose(part, rule, isGiven));
    }
    return {};
  }

  void addBound(const Clause &clause, bool isGiven) {
    if (clause.rule.form == Form::Compare && !clause.isTie())
      selection.bounds.push_back({clause, isGiven, clause.rule.isLenient});
  }

  /// An output whose size nothing passes on or depends on stays the host's.
  bool canVary(const Subject &output) const {
    return !output.field.ties.empty() ||
           std::ranges::any_of(given, [&](const Clause &clause) {
             return clause.rule.form == Form::Compare &&
                    mentions(clause, output.field) &&
                    !clause.right.isConstant() && !clause.right.isCaptured;
           });
  }

  const Clauses given;
  const Clauses inferred;
  const std::set<std::string> &withdrawn;
  Selection selection;
};

} // namespace

Result<Selection> selectFields(const Rules &given, const Rules &inferred,
                               const Signature &signature,
                               const std::set<std::string> &withdrawn) {
  Selector selector(INVIVO_TRY(resolveAll(given.constraints, signature)),
                    INVIVO_TRY(resolveAll(inferred.constraints, signature)),
                    withdrawn);
  const auto chooseAll = [&](const std::vector<Rule> &rules,
                             bool isGiven) -> Result<> {
    for (const Rule &rule : rules) {
      const auto operand = resolve(rule.left.reference, signature);
      if (!operand && !rule.isLenient)
        return fail("{}: {}", rule.describe(), operand.error().message);
      if (operand)
        INVIVO_TRY(selector.choose(*operand, rule, isGiven));
    }
    return {};
  };
  if (given.fuzz.empty() && !selector.namesData())
    INVIVO_TRY(chooseAll(inferred.fuzz, false));
  INVIVO_TRY(given.fuzz.empty() ? selector.chooseConstrained()
                                : chooseAll(given.fuzz, true));
  // It is no argument, so `fuzz` cannot name it.
  for (const Rule &rule : given.constraints)
    if (rule.form == Form::Stream && rule.left.measure == Measure::Constant)
      INVIVO_TRY(selector.choose({standardInputName}, rule, true));
  return std::move(selector).finish();
}

} // namespace invivo
