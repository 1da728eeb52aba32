// Whom a function is meant for: the library's users, or the library itself.
#pragma once

#include "tools/engine/planning/exposure.h"
#include "typesys/synthesis/drivers.h"

namespace invivo::synthesis {

/// Who uses each function, by linkage name.
struct UserTable {
  struct Users {
    bool hasHost = false;
    std::set<std::string> ofLibrary;
    /// The sources that those are in; `none` for one that takes its address.
    std::set<std::uint32_t> sources;
  };
  std::map<std::string, Users> users;
  /// With their files: the host's functions whose addresses are taken.
  std::vector<std::pair<std::uint32_t, const DefinedFunction *>> callbacks;
};

class Audience {
public:
  /// `image`, `interface` and `table` outlive this.
  Audience(const Image &image, const Snapshot &snapshot,
           const LibraryScope &library, const Interface &interface,
           const UserTable &table, Interface::Notes notesOf);

  Usage usageOf(const LoadedFile &file, const DefinedFunction &function) const;
  /// A C++ function of a library that the host only uses as a C one, and that
  /// exports everything.
  bool isBehindCInterface(const LoadedFile &file,
                          const DefinedFunction &function) const;

private:
  std::string headerOf(const LoadedFile &file,
                       const DefinedFunction &function) const;
  const UserTable::Users &usersOf(const DefinedFunction &function) const;
  bool isForUsers(const std::string &header) const;
  bool isLeftOutOfHeaders(const LoadedFile &file,
                          const DefinedFunction &function) const;

  const Image &image;
  const Interface &interface;
  const UserTable &table;
  Interface::Notes notesOf;
  /// By header: the functions that it declares, and those of them that the
  /// library never uses.
  std::map<std::string, std::pair<unsigned, unsigned>> declared;
  /// With no host to show the public headers: what those for users include.
  std::set<std::string> includedForUsers;
  bool hasSharedLibrary = false;
  /// The library's functions that the host calls, by their linkage.
  unsigned callsOfC = 0;
  unsigned callsOfCxx = 0;
};

} // namespace invivo::synthesis
