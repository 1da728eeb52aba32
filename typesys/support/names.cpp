#include "typesys/support/names.h"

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
  case Meaning::Ends:
    return name.starts_with('~') ||
           hasWord(name,
                   {"del", "done", "end", "exit", "final", "fini", "finish",
                    "kill", "quit", "term", "unref"},
                   {"cleanup", "close", "deinit", "delete", "destroy",
                    "dispose", "finalize", "free", "release", "shutdown",
                    "teardown", "terminate", "uninit", "unload"});
  case Meaning::Whole:
    return hasWord(name, {"all", "content", "contents", "ex", "members", "v"});
  case Meaning::Initialises:
    return hasWord(name, {"init", "initialise", "initialize"});
  case Meaning::Allocates:
    return hasWord(name, {}, {"alloc", "allocate", "dup"});
  case Meaning::Frees:
    return hasWord(name, {}, {"dealloc", "deallocate", "free"});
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
