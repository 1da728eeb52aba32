#include "typesys/inference/candidates.h"

#include "typesys/support/words.h"

#include <functional>

namespace invivo {

Candidates parameterCandidates(const Signature &signature) {
  Candidates candidates;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter &parameter = signature.parameters[i];
    if (parameter.location.kind == Location::Kind::Unknown)
      continue;
    Candidate candidate{operandOf(parameter), parameter.name, i,
                        parameter.uses};
    if (parameter.type->isPointer() && parameter.uses.isRead) {
      const Candidate target{targetOf(candidate), parameter.name, i};
      const bool isSingle = parameter.uses.fixedBytes <= target.type->size &&
                            parameter.uses.boundedBy.empty();
      if (isSingle && (target.type->mayPointToBytes() ||
                       (mayBeLength(target) && !target.type->isByte() &&
                        (namesLength(target) || namesCapacity(target)))))
        candidate = target;
    }
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

Candidates memberCandidates(const Candidate &whole) {
  const Operand inner =
      whole.type->isPointer() ? targetOf(whole) : Operand(whole);
  Candidates candidates;
  if (inner.type->kind == Type::Kind::Struct)
    for (const MemberOperand &member : membersOf(inner)) {
      // A class with private parts keeps invariants of its own.
      if (!member.isPublic)
        return {};
      candidates.push_back({member, member.memberName, candidates.size()});
    }
  for (Candidate &member : candidates)
    if (const auto &counted = whole.uses.declared.countedMembers;
        counted.contains(member.label))
      if (const auto count = std::ranges::find(
              candidates, counted.at(member.label), &Candidate::label);
          count != candidates.end())
        member.uses.declared.length = count->position;
  if (candidates.size() > mostMembersOfBuffer)
    std::erase_if(candidates, std::not_fn(namesInput));
  return candidates;
}

bool namesPosition(const Candidate &candidate) {
  return hasWord(candidate.label,
                 {"off", "ofs", "pos", "position", "idx", "index", "start",
                  "begin", "end", "skip"},
                 {"offset"}) ||
         (wordsOf(candidate.label).size() == 1 &&
          hasWord(candidate.label, {"i", "at", "from", "to"}));
}

bool namesLength(const Candidate &candidate) {
  return hasWord(
             candidate.label, {"cb", "avail", "available", "remaining"},
             {"len", "length", "size", "sz", "bytes", "bytesleft", "chars"}) ||
         (wordsOf(candidate.label).size() == 1 &&
          hasWord(candidate.label, {"n", "l", "count", "cnt", "num"})) ||
         (wordsOf(candidate.label).size() == 2 &&
          hasWord(candidate.label,
                  {"samples", "values", "items", "elements"}) &&
          hasWord(candidate.label, {"n", "num", "nb", "count"}));
}

bool namesCapacity(const Candidate &candidate) {
  // A space is more often a character, or one of colours or names.
  return hasWord(candidate.label, {"max", "maxlen", "maxsize", "maxlength",
                                   "cap", "capacity", "room"}) ||
         (hasWord(candidate.label, {"space"}) &&
          (wordsOf(candidate.label).size() == 1 || namesOutput(candidate) ||
           hasWord(candidate.label, {"buf", "buffer", "free", "left"})));
}

bool namesEnd(const Candidate &candidate) {
  return hasWord(candidate.label, {"last", "limit", "stop", "e"}, {"end"});
}

bool namesInput(const Candidate &candidate) {
  return hasWord(candidate.label, {"in", "input", "src", "source"});
}

bool namesOutput(const Candidate &candidate) {
  return hasWord(candidate.label,
                 {"out", "pout", "output", "outbuf", "outbuffer", "dst", "dest",
                  "destination", "result"});
}

bool namesPath(const Candidate &candidate) {
  return hasWord(candidate.label, {"fn", "fname", "file", "path"},
                 {"filename", "pathname"});
}

bool isNamedAfter(const Candidate &length, const Candidate &pointer) {
  return pointer.label.size() > 1 && length.label.starts_with(pointer.label);
}

bool mayBeLength(const Candidate &candidate) {
  return candidate.type->kind == Type::Kind::Integer &&
         !namesPosition(candidate) && !candidate.label.starts_with("min") &&
         !hasWord(candidate.label,
                  {"mode", "type", "kind", "level", "id", "fd", "line", "base",
                   "seed", "depth", "width", "height", "stride", "block",
                   "chunk", "item", "elem", "element", "total"},
                  {"flag", "flags", "options", "opts", "bits", "blocksize"});
}

bool mayBeDescriptor(const Candidate &candidate) {
  return candidate.type->kind == Type::Kind::Integer &&
         hasWord(candidate.label,
                 {"fd", "fildes", "descriptor", "infd", "ifd"});
}

bool mayBeData(const Candidate &candidate) {
  if (!candidate.type->pointsToVoid())
    return candidate.type->mayPointToBytes();
  if (hasWord(candidate.label,
              {"ctx", "context", "user", "userdata", "opaque", "arg", "handle",
               "state", "self", "priv", "cookie"}))
    return false;
  return candidate.pointsToConst() || namesInput(candidate) ||
         namesOutput(candidate) ||
         hasWord(candidate.label, {"mem", "memory", "bytes"},
                 {"buf", "buffer", "data"});
}

bool mayBeRecords(const Candidate &candidate) {
  const Type &type = *candidate.type;
  return type.isPointer() && type.element->kind == Type::Kind::Struct &&
         type.element->isConst && type.element->isPlain() &&
         candidate.name != "this";
}

bool mayBeArray(const Candidate &candidate) {
  const Type &type = *candidate.type;
  return type.isPointer() && type.element->isNumber() &&
         type.element->isPlain() && type.element->size > 1;
}

} // namespace invivo
