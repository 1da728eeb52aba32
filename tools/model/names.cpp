#include "tools/model/names.h"

#include "typesys/support/words.h"

namespace invivo {

bool suggests(std::string_view name, Meaning meaning) {
  switch (meaning) {
  case Meaning::Destroys:
    return name.starts_with('~') ||
           hasWord(name, {"close", "delete", "destroy", "dispose", "free"});
  case Meaning::DropsReference:
    return hasWord(name, {"decref", "drop", "put", "release", "unref"});
  case Meaning::Resets:
    return hasWord(name, {"cleanup", "clear", "end", "reset"});
  case Meaning::Reports:
    return hasWord(name, {"err", "error", "message", "status", "strerror"});
  case Meaning::Unchecked:
    return hasWord(name, {"nocheck", "trusted", "unchecked", "unsafe"});
  case Meaning::Decoration:
    return hasWord(name,
                   {"const", "handle", "p", "ptr", "ref", "s", "struct", "t"});
  case Meaning::Private:
    break;
  }
  return hasWord(name, {"detail", "details", "impl", "internal", "internals",
                        "priv", "private"});
}

} // namespace invivo
