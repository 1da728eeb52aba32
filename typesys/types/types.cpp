#include "typesys/types/types.h"

#include "typesys/support/words.h"

#include <algorithm>

namespace invivo {

bool Type::Enumerator::isSentinel() const {
  return hasWord(name, {"max", "count", "num", "nb", "last", "sentinel",
                        "invalid", "force", "total"});
}

bool Type::isPlain() const {
  if (kind == Kind::Array)
    return count > 0 && element->isPlain();
  if (kind == Kind::Struct)
    return !members.empty() &&
           std::ranges::all_of(members, [](const Member &member) {
             return member.isPublic && member.type->isPlain();
           });
  return kind == Kind::Integer || kind == Kind::Character ||
         kind == Kind::Float;
}

} // namespace invivo
