// Gives the variables and constants of newer code their places in a snapshot.
//
// A variable keeps its place and its captured value. A constant gets its new
// value in its old place, so that captured pointers see it. What is new, or no
// longer fits, gets a new place.
#pragma once

#include "tools/engine/new_code/hazards.h"

namespace invivo::new_code {

/// A definition in the captured process. Any member may be null.
struct Captured {
  const LoadedFile *file = nullptr;
  const Symbol *symbol = nullptr;
  const Binding *binding = nullptr;
};

class VariablePlacer {
public:
  /// All outlive this.
  VariablePlacer(const BuildComparison &comparison, const CapturedState &state,
                 CodePatch &patch, Objections &objections)
      : comparison(comparison), state(state), patch(patch),
        objections(objections) {}

  /// For one that a file of the patch defines. Nothing if the JIT may make its
  /// own.
  std::optional<Binding> place(LoadedFile &file, const std::string &name,
                               const Symbol &symbol, const Captured &old);

  /// Once all are placed: updates the references to variables that have moved,
  /// and checks those that are gone.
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
  void objectToKeeping(const std::string &name, const Symbol &symbol,
                       const Symbol &old);
  void follow(const Relocation &relocation);
  void checkOldPlace(const Relocation &relocation);
  void checkLost(const LoadedFile &file, const FileChange &change);

  const BuildComparison &comparison;
  const CapturedState &state;
  CodePatch &patch;
  Objections &objections;
  /// Those that other files can name, by module.
  std::map<std::pair<std::uint32_t, std::string>, Binding> allocated;
  std::vector<Relocation> relocations;
  /// The old places of all that have a successor.
  std::set<Address> inherited;
  /// One that has no predecessor, if there is any.
  std::string newVariable;
};

} // namespace invivo::new_code
