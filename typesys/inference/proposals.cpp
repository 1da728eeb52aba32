#include "typesys/inference/proposals.h"

#include "typesys/constraints/resolution.h"
#include "typesys/support/words.h"

#include <fmt/format.h>

#include <cctype>

namespace invivo {
namespace {

using Kind = Proposal::Kind;

template <class Test> bool inSomeCall(const Calls &calls, Test test) {
  return std::ranges::any_of(
      calls, [&](const CapturedCall *call) { return test(*call); });
}

template <class Measure>
std::vector<std::uint64_t> sizesOf(const Calls &calls, Measure measure) {
  std::vector<std::uint64_t> sizes;
  for (const CapturedCall *call : calls)
    sizes.push_back(measure(*call));
  return sizes;
}

std::string form(const char *name, const Candidate &subject) {
  return fmt::format("{}({})", name, subject.name);
}

Proposal proposePair(const Pair &pair, const Calls &calls) {
  return {.subject = *pair.pointer,
          .ties = {pair.limit->name},
          .claims = {{fmt::format("{}({}) == {}", pair.measure,
                                  pair.pointer->name, pair.limit->name),
                      pair.evidence}},
          .isGuess = pair.isGuess,
          .sizes = sizesOf(calls, [&](const CapturedCall &call) {
            return pair.sizeIn(call).value_or(0);
          })};
}

bool isTerminatedAtItsLength(const Pair &pair, const Calls &calls) {
  const auto textIn = [&](const CapturedCall &call) {
    return call.readString(pair.pointer->valueIn(call));
  };
  return inSomeCall(
             calls,
             [&](const auto &call) { return textIn(call).has_value(); }) &&
         !inSomeCall(calls, [&](const CapturedCall &call) {
           const auto text = textIn(call);
           return text && text->size() != pair.sizeIn(call);
         });
}

/// A writable block often comes with both what it holds and what it could.
void addSecondSize(const Pair &pair, const std::vector<Pair> &pairs,
                   const Candidates &candidates, const Calls &calls,
                   Proposal &proposal) {
  for (const Candidate &other : candidates) {
    if (pair.pointer->pointsToConst() || !mayBeLength(other) ||
        !(namesLength(other) || namesCapacity(other)) ||
        std::ranges::count(pairs, &other, &Pair::limit) > 0)
      continue;
    // As in get(list, n, out, room), it belongs to what comes before it.
    if (other.position < pair.pointer->position &&
        pair.limit->position > pair.pointer->position &&
        !namesCapacity(other) && !isNamedAfter(other, *pair.pointer) &&
        !pair.pointer->isBoundedBy(other))
      continue;
    const Pair rival{pair.pointer, &other, pair.measure};
    if (inSomeCall(calls, [&](const CapturedCall &call) {
          return pair.sizeIn(call) && !rival.sizeIn(call);
        }))
      continue;
    const bool isLarger = inSomeCall(calls, [&](const CapturedCall &call) {
      return rival.sizeIn(call) > pair.sizeIn(call);
    });
    if (isLarger)
      proposal.ties.push_back(other.name);
    proposal.claims.push_back({fmt::format("len({}) {} {}", pair.pointer->name,
                                           isLarger ? "==" : ">=", other.name),
                               other.name + " may be another size of it"});
  }
}

/// Why its capacity matters and its content does not, or empty.
std::string evidenceOfOutput(const Candidate &pointer, const Candidate *limit) {
  const Uses &uses = pointer.uses;
  if (pointer.pointsToConst())
    return "";
  if (uses.isOnlyWritten())
    return "the code only writes there";
  if (!uses.asDestination.empty() && (!uses.isRead || !limit))
    return "it is the destination of " + uses.asDestination;
  if (namesOutput(pointer))
    return "it is named as an output";
  if (limit && uses.isWritten && namesOutput(*limit))
    return fmt::format("it is written, and {} is named as an output's length",
                       limit->name);
  if (limit && namesCapacity(*limit))
    return fmt::format("it is writable, and {} is named as a capacity",
                       limit->name);
  return "";
}

/// The bug may be just that nothing bounds the output. A number that is passed
/// by address, though, may only be a result.
bool isNamedAsItsRoom(const Pair &pair) {
  const Candidate &limit = *pair.limit;
  return !pair.isGuess && !limit.name.starts_with('*') &&
         (namesCapacity(limit) || namesOutput(limit) ||
          isNamedAfter(limit, *pair.pointer));
}

bool isText(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char byte) {
    return std::iscntrl(byte) && !std::isspace(byte) && byte != '\033';
  });
}

/// Why it is taken for a terminated string, or empty.
std::string evidenceOfString(const Candidate &pointer, const Calls &calls) {
  const Type &element = *pointer.type->element;
  const Uses &uses = pointer.uses;
  const bool isChar = element.kind == Type::Kind::Character;
  if ((!isChar && !element.isByte()) || !uses.asFormat.empty() ||
      hasWord(pointer.label, {"fmt"}))
    return "";
  const std::string fromCode =
      uses.asString.empty() ? "" : "it reaches " + uses.asString;
  // A library's own character type has a name that says so.
  const bool isDeclared =
      isChar || element.name.find("Char") != std::string::npos;
  if (calls.empty())
    return fromCode.empty() && isDeclared && pointer.pointsToConst()
               ? "it points to constant characters, with no length"
               : fromCode;
  // Bytes can look like text by chance, and writable text can be a buffer.
  const std::size_t shortest = !isChar ? 3 : pointer.pointsToConst() ? 0 : 1;
  bool seen = false;
  for (const CapturedCall *call : calls) {
    const Address start = pointer.valueIn(*call);
    if (start == 0)
      continue;
    const auto text = call->readString(start, element.size);
    // A format that is stored for later is not seen to reach printf, so go by
    // its name and content.
    if (text && text->find('%') != std::string::npos &&
        hasWord(pointer.label, {"format"}))
      return "";
    if (!text || (element.size == 1 && !isText(*text)) ||
        (uses.fixedBytes >= std::max<std::size_t>(text->size(), 2) &&
         call->holds(start, uses.fixedBytes)))
      return "";
    seen |= text->size() >= shortest &&
            (isDeclared || !fromCode.empty() ||
             start + text->size() + 1 == call->extentOf(start).range.end);
  }
  if (!seen)
    return "";
  return "it is terminated text in each call" +
         (fromCode.empty() ? "" : "; " + fromCode);
}

std::optional<Proposal> proposeFixed(const Candidate &pointer,
                                     const Calls &calls) {
  const std::uint64_t elementSize = elementSizeOf(*pointer.type);
  const std::uint64_t count =
      (pointer.uses.fixedBytes + elementSize - 1) / elementSize;
  if (count < 2 || !pointer.uses.isRead ||
      !(calls.empty() || inSomeCall(
                             calls,
                             [&](const CapturedCall &call) {
                               return call.holds(pointer.valueIn(call),
                                                 count * elementSize);
                             })))
    return std::nullopt;
  return Proposal{
      .subject = pointer,
      .claims = {{fmt::format("len({}) == {}", pointer.name, count),
                  pointer.hasDeclaredSize()
                      ? "its declaration says so"
                      : "the code reads that many elements, and never more"}},
      .isGuess = !pointer.hasDeclaredSize(),
      .hasFixedSize = true,
      .sizes = std::vector(calls.size(), count * elementSize)};
}

/// For a pointer that no other argument gives a length.
std::optional<Proposal> proposeAlone(const Candidate &pointer, bool mayBeString,
                                     const Calls &calls) {
  const std::uint64_t elementSize = elementSizeOf(*pointer.type);
  if (const std::string evidence = evidenceOfOutput(pointer, nullptr);
      !evidence.empty()) {
    // One number is a result, not a buffer.
    if (mayBeArray(pointer) &&
        (pointer.uses.escapes || pointer.uses.fixedBytes == elementSize))
      return std::nullopt;
    return Proposal{.kind = Kind::Output,
                    .subject = pointer,
                    .claims = {{form("output", pointer), evidence}},
                    .sizes = std::vector<std::uint64_t>(calls.size())};
  }
  const std::string evidence =
      mayBeString ? evidenceOfString(pointer, calls) : "";
  if (evidence.empty())
    return proposeFixed(pointer, calls);
  return Proposal{.kind = Kind::String,
                  .subject = pointer,
                  .claims = {{form("string", pointer), evidence}},
                  .isGuess = true,
                  .sizes = sizesOf(calls, [&](const CapturedCall &call) {
                    return call.readString(pointer.valueIn(call), elementSize)
                        .value_or("")
                        .size();
                  })};
}

std::optional<Proposal> proposeContainer(const Candidate &container,
                                         const Calls &calls) {
  const Type &type = *container.type;
  if (!type.element->isPlain())
    return std::nullopt;
  const bool isText = type.element->kind == Type::Kind::Character &&
                      (type.kind != Type::Kind::Vector);
  Proposal proposal{
      .kind = isText ? Kind::String : Kind::Buffer,
      .subject = container,
      .claims = {{"", container.name + " has its own length, as a container"}},
      .isGuess = isText || !type.element->isByte(),
      .sizes = sizesOf(calls, [&](const CapturedCall &call) {
        return evidentLength(container, call).value_or(0) * type.element->size;
      })};
  // One that is passed empty is there to be filled.
  if (proposal.isWritable() &&
      (namesOutput(container) ||
       (!calls.empty() && std::ranges::max(proposal.sizes) == 0)))
    return std::nullopt;
  return proposal;
}

bool isCapacityOf(const Candidate &number, const Candidate &pointer,
                  const Calls &calls) {
  return number.type->kind == Type::Kind::Integer && mayBeData(pointer) &&
         !calls.empty() && !inSomeCall(calls, [&](const CapturedCall &call) {
           const Address start = pointer.valueIn(call);
           return start != 0 && number.valueIn(call) !=
                                    call.extentOf(start).range.end - start;
         });
}

/// Beside a member that is named as a length, a capacity is not the length.
Candidates withoutCapacity(Candidates members, const Calls &calls) {
  const auto isCapacity = [&](const Candidate &number) {
    return std::ranges::any_of(members, [&](const Candidate &pointer) {
      return isCapacityOf(number, pointer, calls);
    });
  };
  const auto capacity = std::ranges::find_if(members, isCapacity);
  if (capacity != members.end() &&
      std::ranges::any_of(members, [&](const Candidate &member) {
        return namesLength(member) && !isCapacity(member);
      }))
    members.erase(capacity);
  return members;
}

/// A struct of a few members that all describe one buffer. Adds the claims for
/// those other than the pair.
bool explainsTheRest(const Candidates &members, const Pair &pair,
                     const Calls &calls, Proposal &proposal) {
  const std::string &name = pair.pointer->name;
  for (const Candidate &member : members) {
    if (member.name == name || member.name == pair.limit->name)
      continue;
    const bool isCapacity = isCapacityOf(member, *pair.pointer, calls);
    if (member.type->isNumber() &&
        hasWord(member.label, {"err", "error", "failed", "status", "ok", "eof",
                               "line", "column", "depth"}))
      continue;
    if (member.type->kind != Type::Kind::Integer ||
        !(isCapacity || namesPosition(member)))
      return false;
    if (isCapacity) {
      proposal.ties.push_back(member.name);
      proposal.claims.push_back(
          {fmt::format("size({}) == {}", name, member.name),
           "it is the size of the allocation in each call"});
    } else {
      proposal.claims.push_back(
          {fmt::format("len({}) >= {}", name, member.name),
           "it is named as a position"});
    }
  }
  return true;
}

/// Whether the path is a __FILE__ that is only passed for a message.
bool isPlaceInSource(const Candidate &path, const Candidates &all,
                     const Calls &calls) {
  const auto isItsLine = [&](const Candidate &other) {
    return other.type->kind == Type::Kind::Integer &&
           hasWord(other.label, {"line", "lineno", "linenum"});
  };
  const auto namesSource = [&](const CapturedCall *call) {
    const std::string text = call->readString(path.valueIn(*call)).value_or("");
    return std::ranges::any_of(
        std::array{".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"},
        [&](const char *ending) { return text.ends_with(ending); });
  };
  return calls.empty() ? std::ranges::any_of(all, isItsLine)
                       : std::ranges::all_of(calls, namesSource);
}

} // namespace

Proposals proposeBlocks(const Signature &signature,
                        const Candidates &candidates, const Calls &calls) {
  const std::vector<Pair> pairs = findPairs(candidates, calls);
  Proposals proposals;
  for (const Pair &pair : pairs) {
    Proposal &proposal = proposals.emplace_back(proposePair(pair, calls));
    const std::string &reader = pair.pointer->uses.asString;
    if (!reader.empty() && reader != "strlen" && pair.measure == "len" &&
        isTerminatedAtItsLength(pair, calls)) {
      proposal.claims.insert(proposal.claims.begin(),
                             {form("string", *pair.pointer),
                              "it is terminated, and reaches " + reader});
    } else if (!reader.empty() && proposal.isWritable() &&
               !isTerminatedAtItsLength(pair, calls)) {
      // A string with room to grow, which needs both its text and that room.
      proposal.isKept = true;
    } else if (const std::string evidence =
                   evidenceOfOutput(*pair.pointer, pair.limit);
               !evidence.empty()) {
      proposal.kind = Kind::Output;
      proposal.claims.insert(proposal.claims.begin(),
                             {form("output", *pair.pointer), evidence});
    }
    // No constraint can say that. It is left to findHeldData.
    proposal.isKept |= findOffset(pair, candidates, calls) != nullptr;
    addSecondSize(pair, pairs, candidates, calls, proposal);
    if (proposal.kind == Kind::Output || pair.limit->name.starts_with('*'))
      proposal.isGuess =
          !pair.pointer->isBoundedBy(*pair.limit) && !isNamedAsItsRoom(pair);
  }
  for (const Candidate &candidate : candidates) {
    if (std::ranges::any_of(pairs, [&](const Pair &pair) {
          return pair.pointer == &candidate || pair.limit == &candidate;
        }))
      continue;
    // A string that shares another buffer's length is not free to shrink.
    const bool sharesLength = std::ranges::any_of(pairs, [&](const Pair &pair) {
      return candidate.isBoundedBy(*pair.limit);
    });
    const std::size_t next = candidate.position + 1;
    const bool describesVariadics =
        next == signature.parameters.size()
            ? signature.isVariadic
            : signature.parameters[next].type->isVaList();
    std::optional<Proposal> proposal;
    if (candidate.type->isContainer())
      proposal = proposeContainer(candidate, calls);
    else if (mayBeData(candidate) || mayBeArray(candidate))
      proposal =
          proposeAlone(candidate, !sharesLength && !describesVariadics, calls);
    if (proposal)
      proposals.push_back(std::move(*proposal));
  }
  return proposals;
}

Proposals proposeExternal(const Candidates &candidates, const Calls &calls) {
  Proposals proposals;
  for (const Candidate &candidate : candidates) {
    const Type &type = *candidate.type;
    const bool isPath = type.pointsToChar() || type.kind == Type::Kind::String;
    const bool isDescriptor = mayBeDescriptor(candidate);
    if (!isPath && !isDescriptor && !type.isStream())
      continue;
    // Text that is only looked at is no path, whatever it says.
    if (type.pointsToChar() && candidate.uses.asPath.empty() &&
        candidate.uses.isRead && !namesPath(candidate))
      continue;
    if (isPath && candidate.uses.asPath.empty() &&
        isPlaceInSource(candidate, candidates, calls))
      continue;
    const auto sizes = sizesOf(calls, [&](const CapturedCall &call) {
      const Address value = candidate.valueIn(call);
      return (isPath ? call.readFile(call.readString(value).value_or(""))
              : isDescriptor ? call.readDescriptor(static_cast<int>(value))
                             : call.readStream(value))
          .value_or("")
          .size();
    });
    const std::string &opener = candidate.uses.asPath;
    std::string evidence = !isPath          ? "it has input left"
                           : opener.empty() ? "it names a file that is read"
                                            : "it names a file that is read, "
                                              "and reaches " +
                                                  opener;
    if (calls.empty())
      evidence = !opener.empty() ? "it reaches " + opener
                 : isPath        ? "it is named as a path"
                                 : "it is a stream";
    if (calls.empty() ? !namesOutput(candidate) &&
                            (!isPath || !opener.empty() || namesPath(candidate))
                      : std::ranges::max(sizes) > 0)
      proposals.push_back(
          {.kind = Kind::External,
           .subject = candidate,
           .claims = {{form(isPath ? "file" : "stream", candidate), evidence}},
           .sizes = sizes});
  }
  return proposals;
}

Proposals proposeMembers(const Candidate &whole, const Calls &calls) {
  const Candidates members = whole.name == "this" || namesOutput(whole)
                                 ? Candidates()
                                 : memberCandidates(whole);
  Proposals proposals;
  const Candidates pairable = withoutCapacity(members, calls);
  for (const Pair &pair : findPairs(pairable, calls)) {
    const Candidate &pointer = *pair.pointer;
    Proposal proposal = proposePair(pair, calls);
    proposal.isGuess = !pointer.uses.declared.length;
    // Beside other members, only a stream's input is free to change.
    const bool isStreamInput = namesInput(pointer) && namesInput(*pair.limit);
    if (!mayBeData(pointer) || namesOutput(pointer) ||
        (!calls.empty() && std::ranges::max(proposal.sizes) == 0) ||
        inSomeCall(calls,
                   [&](const CapturedCall &call) {
                     return call.addressOf(pointer.place) &&
                            !call.canChange(pointer.place);
                   }) ||
        !(isStreamInput || explainsTheRest(members, pair, calls, proposal)))
      continue;
    // A view promises no terminator, even where it is of a whole string.
    const bool isView =
        pointer.pointsToConst() &&
        hasWord(whole.type->name, {"ref", "bytes", "blob", "input", "chunk"},
                {"slice", "view", "span", "range", "buf", "buffer"});
    if (!isStreamInput && !isView && pointer.type->pointsToChar() &&
        isTerminatedAtItsLength(pair, calls))
      proposal.claims.insert(
          proposal.claims.begin(),
          {form("string", pointer), "a terminator follows it in each call"});
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

} // namespace invivo
