// Loads the domains of waypoints that a setup names.
#include "tools/worker/compiling.h"

#include "capture/collector/code/library_scope.h"
#include "jit/waypoints/domains/built_in.h"

#include <dlfcn.h>

namespace invivo::worker {
namespace {

using waypoints::builtIns;

Result<const waypoints::Domain *> findHooks(const DomainChoice &domain) {
  if (domain.library.empty()) {
    const auto *found =
        std::ranges::find(builtIns, domain.name, &waypoints::BuiltIn::name);
    return found == builtIns.end() ? nullptr : &found->get();
  }
  void *library = dlopen(domain.library.c_str(), RTLD_NOW);
  if (!library)
    return fail("cannot load the domain {}; build it with -shared -fPIC",
                dlerror());
  void *get = dlsym(library, "invivoDomainV1");
  if (!get)
    return fail("'{}' exports no domain; end its source with "
                "INVIVO_EXPORT_DOMAIN, from this invivo's <invivo/domain.h>",
                domain.library);
  return reinterpret_cast<const waypoints::Domain *(*)()>(get)();
}

} // namespace

Result<std::shared_ptr<const WaypointOptions>> loadDomains(const Setup &setup,
                                                           const Image &image) {
  const WaypointChoice &choice = setup.waypoints;
  if (choice.domains.empty())
    return nullptr;
  WaypointOptions options{
      .changed = choice.changed,
      .isLibrary = std::bind_front(
          &LibraryScope::contains,
          LibraryScope(image, image.snapshots.at(setup.plan.snapshot)))};
  for (const DomainChoice &domain : choice.domains)
    options.domains.push_back(
        {domain.name, INVIVO_TRY(findHooks(domain)), domain.libraryHash});
  return std::make_shared<const WaypointOptions>(std::move(options));
}

} // namespace invivo::worker
