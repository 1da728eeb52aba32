#include "tools/worker/words.h"

namespace invivo::worker {

std::vector<std::string> wordsOf(const Session &session) {
  const auto isOfLibrary = [&](const DefinedFunction &function) {
    return session.library.contains(function.file, function.linkageName);
  };
  std::set<std::string> words;
  for (std::size_t i = 0; i < session.files.size(); ++i) {
    const std::uint32_t source = session.snapshot.files[i].source;
    const AddressRange counters = session.linked.code.counters[i];
    if (std::ranges::any_of(session.image.sourceFiles[source].functions,
                            isOfLibrary) &&
        (session.caller || session.quickSources.contains(source) ||
         session.tiers.choice == Tiers::Choice::Quick ||
         std::any_of(pointerAt(counters.begin), pointerAt(counters.end),
                     std::identity())))
      words.insert(session.files[i].words.begin(),
                   session.files[i].words.end());
  }
  return {words.begin(), words.end()};
}

} // namespace invivo::worker
