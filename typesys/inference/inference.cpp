#include "typesys/inference/inference.h"

#include "typesys/constraints/planner.h"
#include "typesys/inference/proposals.h"
#include "typesys/support/words.h"

#include <bit>

namespace invivo {
namespace {

using Kind = Proposal::Kind;

bool hasContent(const Proposal &proposal) {
  return proposal.kind != Kind::Output;
}

class Inference {
public:
  Inference(const Signature &signature, const Calls &calls)
      : signature(signature), calls(calls),
        candidates(parameterCandidates(signature)),
        blocks(proposeBlocks(signature, candidates, calls)) {}

  Rules run() && {
    chooseData();
    for (const Proposal &proposal : chosen) {
      addClaims(proposal);
      if (proposal.kind <= Kind::String && !proposal.hasFixedSize)
        addLimits(proposal);
      if (proposal.kind == Kind::External)
        addMode(proposal);
    }
    // A number may be what tells the size or the type of such an argument.
    if (!findUnsized(nullptr) && !hasUntypedPointer())
      for (const Candidate &candidate : candidates)
        addNumber(candidate);
    return std::move(rules);
  }

private:
  /// Moving a block would part it from another pointer into the same object.
  bool isAliased(const Proposal &proposal) const {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const CapturedCall &call = *calls[i];
      const Address start = proposal.subject.valueIn(call);
      const Extent extent = call.extentOf(start);
      for (const Operand &other : neighboursOf(proposal.subject, signature)) {
        const Address at = call.valueAt(other.place).value_or(0);
        const Address end =
            start + proposal.sizes[i] + (other.type->mayPointToBytes() ? 1 : 0);
        // A struct may lie in one block with the buffer that it describes.
        const bool holdsIt =
            proposal.subject.name.starts_with(other.name + "->");
        if (start != 0 && std::ranges::count(proposal.ties, other.name) == 0 &&
            ((start <= at && at < end) ||
             (extent.isObject && extent.range.contains(at) && !holdsIt)))
          return true;
      }
    }
    return false;
  }

  /// Beside a read-only input, what is writable is where the output goes.
  void dropWritable(bool besideFile) {
    const auto isReadOnly = [](const Proposal &proposal) {
      return hasContent(proposal) && !proposal.isWritable();
    };
    const bool hasInput = besideFile || std::ranges::any_of(chosen, isReadOnly);
    const bool hasInputBuffer =
        besideFile || std::ranges::any_of(chosen, [&](const Proposal &one) {
          return one.kind == Kind::Buffer && isReadOnly(one);
        });
    const bool hasSeveral = std::ranges::count_if(chosen, hasContent) > 1;
    std::erase_if(chosen, [&](const Proposal &proposal) {
      const Uses &uses = proposal.subject.uses;
      const bool isOnlyRead = uses.isRead && !uses.isWritten && !uses.escapes;
      return hasContent(proposal) && proposal.isWritable() && !isOnlyRead &&
             (hasInputBuffer || (hasInput && proposal.kind == Kind::String) ||
              (hasSeveral && proposal.hasFixedSize));
    });
  }

  void chooseData() {
    chosen = blocks;
    std::erase_if(chosen, [&](const Proposal &one) {
      return one.isKept || isAliased(one);
    });
    // Beside the bytes themselves, a path is only their name.
    const bool hasBytes = std::ranges::any_of(chosen, [](const Proposal &one) {
      return one.kind == Kind::Buffer && !one.hasFixedSize &&
             one.subject.uses.asDestination.empty();
    });
    const Proposals external =
        hasBytes ? Proposals() : proposeExternal(candidates, calls);
    const bool hasPath =
        !external.empty() || std::ranges::any_of(chosen, [](const auto &one) {
          return !one.subject.uses.asPath.empty();
        });
    std::erase_if(chosen, [&](const Proposal &one) {
      return hasPath && one.kind == Kind::String &&
             (!one.subject.uses.asPath.empty() ||
              std::ranges::any_of(external,
                                  [&](const Proposal &file) {
                                    return file.subject.name ==
                                           one.subject.name;
                                  }) ||
              hasWord(one.subject.label,
                      {"flags", "encoding", "charset", "codepage", "format",
                       "type"},
                      {"mode", "name", "path", "file", "url", "uri", "dir"}));
    });
    std::erase_if(chosen, [&](const Proposal &one) {
      return hasBytes && one.kind == Kind::String &&
             hasWord(one.subject.label, {},
                     {"filename", "path", "file", "url", "uri"});
    });
    dropWritable(!external.empty());
    chosen.insert(chosen.begin(), external.begin(), external.end());
    if (std::ranges::any_of(chosen, hasContent))
      return;
    for (const Candidate &candidate : candidates)
      for (const Proposal &proposal : proposeMembers(candidate, calls))
        if (!isAliased(proposal))
          chosen.push_back(proposal);
  }

  void add(std::vector<Rule> &list, const Result<Constraint> &parsed,
           const std::string &evidence, bool isGuess = false,
           bool isData = false) {
    // A name that the language cannot spell keeps its value.
    if (parsed && resolve(parsed->left.reference, signature))
      list.push_back({*parsed, evidence, isGuess, false, isData});
  }

  void addClaims(const Proposal &proposal) {
    std::string evidence;
    for (const Proposal::Claim &claim : proposal.claims)
      if (claim.constraint.empty())
        evidence = claim.evidence;
      else
        add(rules.constraints, parseConstraint(claim.constraint),
            claim.evidence, proposal.isGuess);
    if (hasContent(proposal) || !proposal.ties.empty())
      add(rules.fuzz, parseArgumentName(proposal.subject.name), evidence,
          proposal.isGuess, hasContent(proposal));
  }

  /// An argument that keeps its value, but may be sized to suit the input: a
  /// pointer that comes with no length and is not a string.
  const Candidate *findUnsized(const Proposal *input) const {
    for (const Candidate &other : candidates) {
      const auto isIn = [&](const Proposals &proposals, bool needsLength) {
        return std::ranges::any_of(proposals, [&](const Proposal &one) {
          return std::ranges::count(one.ties, other.name) > 0 ||
                 (one.subject.name == other.name &&
                  (!one.ties.empty() || (!needsLength && hasContent(one))));
        });
      };
      // A view cannot grow, so a writable one has to be large enough.
      if (input && input->subject.name != other.name &&
          other.type->kind == Type::Kind::View && !other.pointsToConst() &&
          other.type->bareName.starts_with("span"))
        return &other;
      const Uses &uses = other.uses;
      const bool isIndexed =
          mayBeArray(other) && (uses.isRead || uses.isWritten) && !uses.escapes;
      if ((mayBeData(other) || isIndexed) && uses.fixedBytes == 0 &&
          (!input || input->subject.name != other.name) && isPassed(other) &&
          !isIn(chosen, false) && !isIn(blocks, true) &&
          !(other.pointsToConst() && other.type->pointsToChar() &&
            uses.boundedBy.empty()))
        return &other;
    }
    return nullptr;
  }

  /// A container needs no length, so a number beside it may say how much of it
  /// is used.
  const Candidate *findFactor(const Proposal &proposal) const {
    for (const Candidate &other : candidates) {
      bool divides = proposal.subject.type->isContainer() && !calls.empty() &&
                     other.type->kind == Type::Kind::Integer;
      for (std::size_t i = 0; divides && i < calls.size(); ++i) {
        const Wide value = other.valueIn(*calls[i]);
        divides = value > 1 && proposal.sizes[i] % value == 0;
      }
      if (divides)
        return &other;
    }
    return nullptr;
  }

  bool isPassed(const Candidate &pointer) const {
    return calls.empty() ||
           std::ranges::any_of(calls, [&](const CapturedCall *call) {
             return pointer.valueIn(*call) != 0;
           });
  }

  bool hasUntypedPointer() const {
    return std::ranges::any_of(candidates, [&](const Candidate &other) {
      return other.type->pointsToVoid() && !mayBeData(other) && isPassed(other);
    });
  }

  void addLimits(const Proposal &proposal) {
    const Candidate &subject = proposal.subject;
    const auto limit = [&](const std::string &bound, const std::string &why) {
      add(rules.constraints,
          parseConstraint(fmt::format("len({}) {}", subject.name, bound)), why);
    };
    const std::string atMostCaptured =
        fmt::format("<= captured(len({}))", subject.name);
    if (const Candidate *companion = findUnsized(&proposal))
      limit(atMostCaptured,
            companion->name + " has no length, and may be sized to suit it");
    else if (subject.type->isPointer() && subject.place.offsets.empty() &&
             !subject.pointsToConst() && !subject.uses.isRead)
      limit(atMostCaptured, "it may be an output, which the host reads back");
    if (proposal.kind == Kind::Buffer && proposal.claims.size() == 1 &&
        !proposal.ties.empty() && subject.uses.asString == "strlen" &&
        std::ranges::count(proposal.sizes, 0) == 0)
      limit("> 0",
            "it reaches strlen, so a length of 0 may stand for a string");
    if (const Candidate *factor = findFactor(proposal))
      limit(fmt::format(">= captured(len({}))", subject.name),
            factor->name +
                " divides its length, and may be one of its dimensions");
    for (const Candidate &other : candidates) {
      if (other.type->kind != Type::Kind::Integer || !namesPosition(other))
        continue;
      // The least that the calls leave after it.
      Wide spare = 1;
      for (std::size_t i = 0; i < calls.size(); ++i)
        spare =
            std::min(spare, proposal.sizes[i] / elementSizeOf(*subject.type) -
                                other.valueIn(*calls[i]));
      if (spare >= 0)
        limit((spare > 0 ? "> " : ">= ") + other.name,
              other.name + " is named as a position");
    }
    for (const Proposal &other : chosen)
      if (&other < &proposal && subject.type->isContainer() &&
          other.subject.type->name == subject.type->name &&
          other.kind == Kind::Buffer && !calls.empty() &&
          other.sizes == proposal.sizes)
        limit(fmt::format("== len({})", other.subject.name),
              "the two are equally long in each call");
  }

  void addMode(const Proposal &file) {
    for (const Candidate &mode : candidates) {
      bool reads = mode.type->pointsToChar() && hasWord(mode.label, {"mode"});
      for (std::size_t i = 0; i < calls.size() && reads; ++i)
        reads = file.sizes[i] == 0 ||
                calls[i]->readString(mode.valueIn(*calls[i])).value_or("")[0] ==
                    'r';
      if (reads)
        add(rules.when, parseConstraint(mode.name + "[0] == 'r'"),
            "with another mode, the file is written");
    }
  }

  void addNumber(const Candidate &number) {
    const Type &type = *number.type;
    const auto isDeclared = [&](const CapturedCall *call) {
      return std::ranges::count(type.enumerators, number.valueIn(*call),
                                &Type::Enumerator::value) > 0;
    };
    std::uint64_t mask = 0;
    std::string evidence;
    if (type.kind == Type::Kind::Enum && hasWord(type.name, {"flags"}) &&
        std::ranges::all_of(type.enumerators, [&](const auto &enumerator) {
          mask |= enumerator.value;
          return std::popcount<std::uint64_t>(enumerator.value) <= 1;
        })) {
      evidence = "its enumerators are single bits";
    } else if (type.kind == Type::Kind::Enum) {
      mask = 0;
      if (std::ranges::all_of(calls, isDeclared))
        evidence = number.name + " takes the enumerators of " + type.name;
    } else if (type.kind == Type::Kind::Bool) {
      // One that is only a typedef may have had any number for true.
      if (std::ranges::all_of(calls, [&](const CapturedCall *call) {
            return number.valueIn(*call) == 0 || number.valueIn(*call) == 1;
          }))
        evidence = number.name + " is a bool";
    } else if (type.kind == Type::Kind::Integer && number.place.fillsWord &&
               number.uses.testedBits != 0 &&
               (hasWord(number.label, {}, {"flags", "options", "opts"}) ||
                (number.uses.isOnlyTested && !namesLength(number)))) {
      mask = number.uses.testedBits & number.place.format.most();
      evidence = mask != 0 ? "the code tests these bits" : "";
    }
    if (evidence.empty() || !number.place.fillsWord ||
        std::ranges::any_of(blocks, [&](const Proposal &one) {
          return std::ranges::count(one.ties, number.name) > 0;
        }))
      return;
    if (mask != 0)
      add(rules.constraints,
          parseConstraint(fmt::format("flags({}, {:#x})", number.name, mask)),
          std::exchange(evidence, ""), true);
    add(rules.fuzz, parseArgumentName(number.name), evidence, true);
  }

  const Signature &signature;
  const Calls &calls;
  const Candidates candidates;
  const Proposals blocks;
  Proposals chosen;
  Rules rules;
};

} // namespace

Rules inferRules(const Signature &signature, const Calls &calls) {
  return Inference(signature, calls).run();
}

bool mayTakeData(const Signature &signature) {
  return !inferRules(signature, {}).fuzz.empty() ||
         std::ranges::any_of(
             parameterCandidates(signature), [](const Candidate &candidate) {
               return mayBeData(candidate) ||
                      !findPairs(memberCandidates(candidate), {}).empty();
             });
}

Merits meritsOf(std::string_view name, const Rules &rules) {
  const bool takesData = std::ranges::any_of(rules.fuzz, &Rule::isData);
  return {.isParser = takesData && namesParser(name), .takesData = takesData};
}

} // namespace invivo
