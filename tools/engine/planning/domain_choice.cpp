#include "tools/engine/planning/domain_choice.h"

#include "jit/code/linked_code.h"
#include "jit/waypoints/domains/built_in.h"
#include "jit/waypoints/options.h"
#include "typesys/support/compression.h"
#include "typesys/support/suggestions.h"

#include <llvm/ADT/StringRef.h>

namespace invivo {
namespace {

bool isBuiltIn(const std::string &name) {
  return std::ranges::count(waypoints::builtIns, name,
                            &waypoints::BuiltIn::name) > 0;
}

Result<DomainChoice> parseDomain(const std::string &word) {
  if (word.find_first_of("/.") == std::string::npos)
    return DomainChoice{word};
  const Path path = std::filesystem::absolute(word);
  DomainChoice domain{path.stem(), path,
                      contentId(INVIVO_TRY(readFile(word, 1024 * megabyte)))};
  if (isBuiltIn(domain.name))
    return fail("'{}' has the name of a built-in domain; rename the file",
                word);
  return domain;
}

} // namespace

Result<std::vector<DomainChoice>>
parseDomains(const std::vector<std::string> &words, bool hasDiff) {
  std::map<std::string, DomainChoice> byName;
  for (const std::string &given : words) {
    const std::string word = llvm::StringRef(given).trim().str();
    if (word.empty())
      continue;
    const DomainChoice domain = INVIVO_TRY(parseDomain(word));
    if (byName.try_emplace(domain.name, domain).first->second.libraryHash !=
        domain.libraryHash)
      return fail("--waypoints has two domains named '{}'; rename one",
                  domain.name);
  }
  if (hasDiff)
    byName["diff"] = {"diff"};
  else if (byName.contains("diff"))
    return fail("the domain 'diff' needs the change; give --diff FILE");
  if (byName.size() > WaypointState::mostDomains)
    return fail("--waypoints has more than the limit of {} domains; drop some",
                WaypointState::mostDomains);
  std::vector<DomainChoice> domains;
  domains.reserve(byName.size());
  for (const auto &[name, domain] : byName)
    domains.push_back(domain);
  return domains;
}

Result<> checkDomains(const std::vector<DomainChoice> &domains,
                      std::span<const Image> images) {
  std::set<std::string> known;
  for (const Image &image : images)
    for (const SourceFile &source : image.sourceFiles)
      for (const DefinedFunction &function : source.functions)
        known.emplace(declaredDomainOf(function.linkageName));
  known.erase("");
  for (const DomainChoice &domain : domains)
    if (known.contains(domain.name) &&
        (isBuiltIn(domain.name) || !domain.library.empty()))
      return fail("the code declares a domain '{}', which is also another's "
                  "name; rename it in INVIVO_DOMAIN and capture again",
                  domain.name);
  for (const waypoints::BuiltIn &domain : waypoints::builtIns)
    known.emplace(domain.name);
  for (const DomainChoice &domain : domains)
    if (domain.library.empty() && !known.contains(domain.name))
      return fail("no domain '{}' is built in, or updated by the captured "
                  "code; {}",
                  domain.name,
                  offer(domain.name, {known.begin(), known.end()}));
  return {};
}

} // namespace invivo
