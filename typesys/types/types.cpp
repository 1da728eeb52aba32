#include "typesys/types/types.h"

#include "typesys/support/words.h"

#include <algorithm>
#include <array>

namespace invivo {

bool Type::Enumerator::isSentinel() const {
  return hasWord(name, {"max", "count", "num", "nb", "last", "sentinel",
                        "invalid", "force", "total"});
}

bool Type::isInputStream() const {
  return std::ranges::any_of(
             std::array{"basic_istream<", "basic_iostream<", "basic_streambuf<",
                        "basic_ifstream<", "basic_istringstream<",
                        "basic_stringstream<", "istreambuf_iterator<",
                        "istream_iterator<"},
             [&](const char *start) {
               return bareName.find(start) < bareName.find('<');
             }) ||
         std::ranges::any_of(members, [](const Member &member) {
           return member.isBase && member.type->isInputStream();
         });
}

bool Type::isCallback() const {
  return pointee().isFunction() || pointee().bareName.starts_with("function<");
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
