#include "tools/engine/new_code/reach.h"

namespace invivo::new_code {
namespace {

class Reach {
public:
  /// By file; null for one that is not compiled anew.
  explicit Reach(std::vector<const Outline *> outlines)
      : outlines(std::move(outlines)), reached(this->outlines.size()) {}

  /// Marks what the name refers to in that file, and all that it uses.
  void add(std::size_t file, const std::string &name) {
    for (open = {{file, &name}}; !open.empty();) {
      const auto [user, next] = open.back();
      open.pop_back();
      if (outlines[user] && outlines[user]->definition(*next)) {
        enter(user, *next);
        continue;
      }
      for (std::size_t i = 0; i < outlines.size(); ++i)
        if (const Symbol *symbol =
                outlines[i] ? outlines[i]->definition(*next) : nullptr;
            symbol && !symbol->isLocal)
          enter(i, *next);
    }
  }

  const std::vector<const Outline *> outlines;
  std::vector<Names> reached;

private:
  void enter(std::size_t file, const std::string &name) {
    if (reached[file].insert(name).second)
      for (const std::string &used : outlines[file]->symbols.at(name).uses)
        open.emplace_back(file, &used);
  }

  std::vector<std::pair<std::size_t, const std::string *>> open;
};

} // namespace

void markUnreached(const BuildComparison &comparison,
                   const CapturedState &state, CodePatch &patch) {
  std::vector<const Outline *> outlines;
  for (const LoadedFile &file : patch.files) {
    // Initialisers run before any execution, so a wrong guess could not be
    // repaired by starting again.
    if (!file.renewal.initialisers.empty())
      return;
    const FileChange *change = comparison.changeOf(file.source);
    outlines.push_back(change && !change->hasOnlyMoved() ? &change->after
                                                         : nullptr);
  }
  Reach reach(outlines);
  reach.add(patch.pointFile, state.image.pointOf(state.snapshot).linkageName);
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    const LoadedFile &file = patch.files[i];
    if (!outlines[i]) {
      for (const Binding &binding : file.bindings)
        if (binding.ownAddress != binding.address)
          reach.add(i, binding.linkageName);
      continue;
    }
    for (const auto &[name, symbol] : outlines[i]->symbols)
      if (symbol.isAddressTaken || (state.live.contains(file.source) &&
                                    state.live.at(file.source).contains(name)))
        reach.add(i, name);
  }
  for (std::size_t i = 0; i < outlines.size(); ++i)
    if (outlines[i])
      for (const auto &[name, symbol] : outlines[i]->symbols)
        if (symbol.isDefined && symbol.kind == Symbol::Kind::Function &&
            !reach.reached[i].contains(name))
          patch.files[i].renewal.leftOut.insert(name);
}

} // namespace invivo::new_code
