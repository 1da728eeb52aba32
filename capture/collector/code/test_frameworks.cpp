#include "capture/collector/code/test_frameworks.h"

#include <llvm/ADT/EquivalenceClasses.h>

#include <llvm/ADT/StringRef.h>
#include <unordered_map>

namespace invivo {
namespace {

using Groups = llvm::EquivalenceClasses<llvm::StringRef>;
/// The source file of each function that is not the host's.
using Definitions = std::unordered_map<std::string_view, const std::string *>;

/// How the host's lines call one group.
struct Evidence {
  using Line = std::pair<std::string_view, std::uint32_t>;
  std::set<Line> lines;
  std::set<Line> withOwnLine;
  bool hasOwnFile = false;

  /// One number may equal its line by chance.
  bool showsFramework() const {
    return 2 * withOwnLine.size() >= lines.size() &&
           (hasOwnFile || withOwnLine.size() > 1);
  }
};

/// Templates in the host's files join nothing, as a framework's compare and
/// print the library's objects.
Groups groupFiles(const std::deque<Manifest> &manifests, const HostCode &host,
                  Definitions &definitions) {
  Groups groups;
  for (const Manifest &manifest : manifests)
    for (const DefinedFunction &function : manifest.functions) {
      if (isStandardHeader(function.file) || host.hasFile(function.file))
        continue;
      const bool isInHost = host.hasFile(manifest.sourcePath);
      groups.unionSets(isInHost ? function.file : manifest.sourcePath,
                       function.file);
      if (!function.isLocal || isInHost)
        definitions[function.linkageName] = &function.file;
    }
  for (const Manifest &manifest : manifests)
    if (!host.hasFile(manifest.sourcePath))
      for (const Binding &row : manifest.rows)
        if (const auto used = definitions.find(row.linkageName);
            used != definitions.end())
          groups.unionSets(manifest.sourcePath, *used->second);
  return groups;
}

} // namespace

std::set<std::string>
TestFrameworks::find(const std::deque<Manifest> &manifests,
                     const HostCode &host, Program &program) {
  Definitions definitions;
  const Groups groups = groupFiles(manifests, host, definitions);
  if (groups.getNumClasses() < 2)
    return {};
  std::map<llvm::StringRef, Evidence> byGroup;
  for (std::size_t file = 0; file < manifests.size(); ++file)
    for (const DefinedFunction &caller : manifests[file].functions) {
      if (!host.hasFile(caller.file))
        continue;
      const auto [sites, isNew] = calls.try_emplace({file, caller.linkageName});
      if (isNew)
        sites->second = program.listCalls(file, caller.linkageName);
      for (const Program::CallSite &site : sites->second) {
        const auto callee = definitions.find(site.callee);
        if (callee == definitions.end())
          continue;
        Evidence &evidence = byGroup[groups.getLeaderValue(*callee->second)];
        evidence.lines.emplace(caller.file, site.line);
        if (site.passesLine)
          evidence.withOwnLine.emplace(caller.file, site.line);
        evidence.hasOwnFile |= site.passesLine && site.passesFile;
      }
    }
  std::set<std::string> files;
  bool leavesLibrary = false;
  for (const auto &[leader, evidence] : byGroup)
    if (evidence.showsFramework())
      for (const llvm::StringRef file :
           llvm::make_range(groups.findLeader(leader), groups.member_end()))
        files.insert(file.str());
    else
      leavesLibrary = true;
  return leavesLibrary ? files : std::set<std::string>();
}

} // namespace invivo
