// What a program that includes the library's headers can call, and on what.
#include "capture/collector/code/function_names.h"
#include "capture/collector/code/library_scope.h"
#include "tools/engine/reproducers/reproducers.h"

#include <sys/mman.h>

namespace invivo::reproduce {
namespace {

using namespace synthesis;

class DriverOffers {
public:
  DriverOffers(const Subject &subject, const Snapshot &snapshot,
               const Drivers *tried)
      : subject(subject), snapshot(snapshot), tried(tried) {}

  std::vector<Drivers> list() const {
    const Drivers drivers = publicDrivers();
    // A field or global that leads to an object may be one that the headers do
    // not show.
    std::vector<Drivers> all = {withoutFields(drivers), drivers};
    if (auto own = withHostsStructs(drivers))
      all.push_back(std::move(*own));
    return all;
  }

private:
  /// Among the host's variables, or else among the library's.
  const Binding *findVariable(Address address, bool isHosts) const {
    for (const LoadedFile &file : snapshot.files)
      for (const Binding &binding : file.bindings)
        if (binding.kind == Binding::Kind::Data && binding.address == address &&
            binding.ownAddress != 0 && !binding.isGuard() &&
            host.hasFile(image.sourceFiles[file.source].path) == isHosts)
          return &binding;
    return nullptr;
  }

  /// A constant of the library's, such as its default options, is no root by
  /// itself.
  void nameAsGlobal(Root &root) const {
    if (root.kind != Root::Kind::Argument || root.isIndirect)
      return;
    if (const Binding *variable = findVariable(root.address, false))
      root = {Root::Kind::Global, '&' + demangled(variable->linkageName),
              root.type, root.address};
  }

  /// The offsets of the words in a captured struct that lead to data.
  std::vector<std::uint64_t> findPointers(Address start,
                                          std::uint64_t size) const {
    std::vector<std::uint64_t> offsets;
    for (std::uint64_t at = 0; at + sizeof(Address) <= size;
         at += sizeof(Address))
      if (const Mapping *mapping =
              snapshot.mappingAt(image.readWord(snapshot, start + at));
          mapping && !(mapping->protection & PROT_EXEC))
        offsets.push_back(at);
    return offsets;
  }

  /// The program fills in those structs itself that the host has kept outside
  /// the heap, and that no function gives. Nothing if the captured call has had
  /// none.
  std::optional<Drivers> withHostsStructs(Drivers drivers) const {
    std::map<std::uint32_t, Address> structs;
    for (const Root &root : drafted.roots)
      if (root.kind == Root::Kind::Argument && !root.isIndirect &&
          !snapshot.liveBlockAt(root.address))
        structs[root.type] = root.address;
    for (const Driver &driver : drivers.all)
      for (const std::uint32_t type : driver.givenTypes())
        structs.erase(type);
    bool isChanged = false;
    for (Driver &driver : drivers.all)
      for (Argument &argument : driver.arguments)
        if (argument.kind == Argument::Kind::Object &&
            structs.contains(argument.type) && !driver.isMethod) {
          argument.pointerOffsets = findPointers(
              structs[argument.type], drivers.types[argument.type].size);
          argument.invent();
          isChanged = true;
        }
    return isChanged ? std::optional(std::move(drivers)) : std::nullopt;
  }

  /// The public functions, as far as the process has them at its start.
  Drivers publicDrivers() const {
    Drivers drivers = drafted;
    for (Root &root : drivers.roots)
      nameAsGlobal(root);
    // A program has neither the host's objects nor its callbacks.
    std::erase_if(drivers.roots, [&](const Root &root) {
      // A real call needs just those globals that it was given.
      return root.kind != Root::Kind::Global ||
             findVariable(root.address, true) ||
             (!tried && std::ranges::count(snapshot.registers.arguments,
                                           root.address) == 0);
    });
    const std::vector<LoadedFile> &files = subject.start.files;
    for (Driver &driver : drivers.all)
      driver.file = std::ranges::find(files, snapshot.files[driver.file].source,
                                      &LoadedFile::source) -
                    files.begin();
    std::erase_if(drivers.all, [&](const Driver &driver) {
      return driver.file == files.size() || subject.headerOf(driver).empty();
    });
    if (!tried)
      return drivers;
    // The trial has shown what the finding's own functions release and accept.
    for (Driver &driver : drivers.all)
      for (const Driver &own : tried->all)
        for (std::size_t i = 0;
             own.key() == driver.key() && i < driver.arguments.size(); ++i) {
          driver.arguments[i].fate = own.arguments[i].fate;
          driver.arguments[i].mayBeNull = own.arguments[i].mayBeNull;
        }
    return drivers;
  }

  static Drivers withoutFields(Drivers drivers) {
    drivers.roots.clear();
    for (ObjectType &type : drivers.types)
      std::erase_if(type.links, [](const auto &link) {
        return link.kind != ObjectType::Link::Kind::Base;
      });
    return drivers;
  }

  const Subject &subject;
  const Snapshot &snapshot;
  const Drivers *tried;
  const Image &image = subject.catalog.image;
  const HostCode host = hostCodeOf(image);
  const Drivers drafted =
      subject.catalog
          .draft(snapshot, [](const DefinedFunction &) { return false; })
          .drivers;
};

} // namespace

std::vector<Drivers> offerDrivers(const Subject &subject,
                                  const Snapshot &snapshot,
                                  const Drivers *tried) {
  return DriverOffers(subject, snapshot, tried).list();
}

} // namespace invivo::reproduce
