// Gives the variables and constants of newer code their places in a snapshot.
//
// A variable keeps its place and its captured value. A constant gets its new
// value in its old place, so that captured pointers see it. What is new, or no
// longer fits, gets a new place.
#pragma once

#include "tools/libinvivo/new_code/hazards.h"

namespace invivo::new_code {

class VariablePlacer {
public:
  /// All outlive this.
  VariablePlacer(const BuildComparison &comparison, const Snapshot &snapshot,
                 const StaleFunctions &stale, CodePatch &patch,
                 Objections &objections)
      : comparison(comparison), snapshot(snapshot), stale(stale), patch(patch),
        objections(objections) {}

  /// For one that a file of the patch defines. `old` and `binding` are the
  /// process's, and may be null. Nothing if the JIT may make its own.
  std::optional<Binding> place(LoadedFile &file, const std::string &name,
                               const Symbol &symbol, const Symbol *old,
                               const Binding *binding);

  /// After all have been placed: sees to what refers to those that moved, and
  /// to the constructors of the new ones.
  void finish();

private:
  struct Relocation {
    Binding from;
    Binding to;
    bool isConstant = false;
  };

  Binding allocate(LoadedFile &file, const std::string &name,
                   const Symbol &symbol);
  bool isShared(const Binding &binding) const;
  void follow(const Relocation &relocation);
  bool isHeld(const Binding &old) const;
  void chooseInitialisers(LoadedFile &file, const FileChange &change);

  const BuildComparison &comparison;
  const Snapshot &snapshot;
  const StaleFunctions &stale;
  CodePatch &patch;
  Objections &objections;
  /// Those that other files can name, by module.
  std::map<std::pair<std::uint32_t, std::string>, Binding> allocated;
  std::vector<Relocation> relocations;
  Names added;
};

} // namespace invivo::new_code
