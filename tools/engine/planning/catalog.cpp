#include "tools/engine/planning/catalog.h"

#include "capture/collector/code/function_names.h"
#include "capture/collector/code/known_code.h"
#include "capture/image/queries/snapshot_call.h"
#include "tools/engine/planning/audience.h"
#include "typesys/support/names.h"
#include "typesys/synthesis/planner.h"
#include "typesys/synthesis/variadic_forms.h"

#include <numeric>

namespace invivo::synthesis {
namespace {

using Kind = Argument::Kind;

bool namesPrivate(const std::string &linkageName) {
  const std::string name = qualifiedName(linkageName);
  // That destructor also deletes, and is only for the compiler to call.
  return baseName(linkageName).starts_with('_') ||
         linkageName.ends_with("D0Ev") || linkageName.starts_with("_ZT") ||
         suggests(name, Meaning::Private);
}

/// A function can be in a process twice. The captured call used its own copy.
std::vector<std::uint32_t> filesByNearness(const Snapshot &snapshot) {
  std::vector<std::uint32_t> files(snapshot.files.size());
  std::iota(files.begin(), files.end(), 0);
  std::ranges::sort(files, {}, [&](std::uint32_t file) {
    return std::tuple(file != snapshot.pointFile,
                      snapshot.files[file].module !=
                          snapshot.files[snapshot.pointFile].module,
                      file);
  });
  return files;
}

} // namespace

Catalog::Catalog(const Image &image) : image(image) {
  for (const SourceFile &source : image.sourceFiles)
    addSourceFile(program, source.functions, source.bitcode);
}

const Catalog::Planned &Catalog::plan(std::uint32_t source,
                                      const DefinedFunction &function) {
  const auto [entry, isNew] = planned.try_emplace(&function);
  Planned &own = entry->second;
  if (!isNew)
    return own;
  auto profile = program.profileOf(source, function.linkageName);
  if (!profile) {
    own.driver = tl::unexpected(profile.error());
    return own;
  }
  own.profile = std::move(*profile);
  std::deque<SnapshotCall> captured;
  Calls calls;
  for (const Snapshot &snapshot : image.calls())
    if (&image.pointOf(snapshot) == &function)
      calls.push_back(&captured.emplace_back(image, snapshot));
  own.driver = function.isSystemV
                   ? planDriver(qualifiedName(function.linkageName),
                                own.profile, calls, types)
                   : fail("it has another calling convention");
  if (own.driver)
    own.driver->id = identify(function);
  own.memoryOperations =
      program.countMemoryOperations(source, function.linkageName);
  return own;
}

const FileUses &Catalog::usesIn(std::uint32_t source) {
  if (!fileUses.contains(source))
    fileUses[source] = program.usesIn(source);
  return fileUses[source];
}

/// Any of the image's programs may show what a key takes.
std::vector<Driver> Catalog::formsOf(const Driver &driver) {
  if (driver.keyPosition == none)
    return {driver};
  std::vector<KeyedCall> calls;
  for (std::uint32_t source = 0; source < image.sourceFiles.size(); ++source)
    if (const auto &all = usesIn(source).keyedCalls;
        all.contains(driver.id.linkageName))
      std::ranges::copy(all.at(driver.id.linkageName),
                        std::back_inserter(calls));
  return findForms(driver, calls);
}

UserTable Catalog::findUsers(const Snapshot &snapshot,
                             const LibraryScope &library) {
  UserTable all;
  for (std::uint32_t file = 0; file < snapshot.files.size(); ++file) {
    const std::uint32_t source = snapshot.files[file].source;

    std::map<std::string_view, const DefinedFunction *> defined;
    bool isLibrarysFile = false;
    for (const DefinedFunction &function :
         image.sourceFiles[source].functions) {
      defined[function.linkageName] = &function;
      isLibrarysFile |= function.file == image.sourceFiles[source].path &&
                        library.contains(function.file, function.linkageName);
    }
    const auto isLibrarys = [&](const std::string &name) {
      const auto found = defined.find(name);
      return found == defined.end() || isStandardHeader(found->second->file)
                 ? isLibrarysFile
                 : library.contains(found->second->file, name);
    };
    std::set<std::string_view> callbacks;
    for (const auto &[user, function, isCall, isByWrapper] :
         usesIn(source).references) {
      UserTable::Users &users = all.users[function];
      if (!isLibrarys(user)) {
        users.hasHost |= isCall;
        if (!isCall && defined.contains(function) && !isLibrarys(function) &&
            callbacks.insert(function).second)
          all.callbacks.emplace_back(file, defined[function]);
      } else if (user != function && !(isCall && isByWrapper)) {
        users.ofLibrary.insert(user);
        users.sources.insert(isCall ? source : none);
      }
    }
  }
  return all;
}

void Catalog::addGlobals(const Snapshot &snapshot, const UserTable &users,
                         std::vector<Root> &roots) {
  for (const auto &[file, function] : users.callbacks) {
    const Binding *binding =
        findBinding(snapshot.files[file], function->linkageName);
    const Type *type =
        plan(snapshot.files[file].source, *function).profile.type;
    if (binding && type)
      roots.push_back({Root::Kind::Function,
                       qualifiedName(function->linkageName),
                       types.indexOf(*type), binding->address});
  }
  for (const LoadedFile &file : snapshot.files)
    for (const auto &[linkageName, name, type] :
         usesIn(file.source).variables) {
      const Binding *binding = findBinding(file, linkageName);
      const bool isPointer = type->isPointer();
      const std::uint32_t index =
          isPointer ? types.targetOf(*type) : types.indexOf(*type);
      if (binding && index != none && !types.isFunction(index))
        roots.push_back({Root::Kind::Global, isPointer ? name : '&' + name,
                         index, binding->address, isPointer});
    }
}

std::vector<Root> Catalog::rootsOfCall(const Snapshot &snapshot) {
  const Planned &point =
      plan(snapshot.files[snapshot.pointFile].source, image.pointOf(snapshot));
  const Signature &signature = point.profile.signature;
  const SnapshotCall call(image, snapshot);
  std::vector<Root> roots;
  if (image.isStart(snapshot))
    return roots;
  // The last is the newest, which inputs choose first.
  for (std::size_t i = signature.parameters.size(); i-- > 0;) {
    const Parameter &parameter = signature.parameters[i];
    const Type &type = *parameter.type;
    if (parameter.location.kind == Location::Kind::Unknown || !type.element ||
        type.isContainer() || call.word(parameter.location) == 0)
      continue;
    Root root{Root::Kind::Argument, parameter.name, types.targetOf(type),
              call.word(parameter.location)};
    const Argument *argument =
        point.driver ? &point.driver->arguments[i] : nullptr;
    if (argument && argument->holder == Argument::Holder::Pointer &&
        argument->type != none) {
      root = {root.kind, '*' + root.name, argument->type, root.address, true};
    } else if (argument && argument->kind == Kind::Context) {
      root.type = argument->type;
    }
    if (argument && argument->kind == Kind::Storage)
      root.time = Root::Time::After;
    else if (argument && argument->fate != Fate::Stays)
      root.time = Root::Time::Before;
    if (root.type != none)
      roots.push_back(std::move(root));
  }
  if (signature.result && !point.profile.returnsInMemory)
    if (const std::uint32_t type = types.targetOf(*signature.result);
        type != none)
      roots.push_back({.kind = Root::Kind::Result,
                       .name = "result",
                       .type = type,
                       .time = Root::Time::After});
  return roots;
}

Draft Catalog::draft(const Snapshot &snapshot, const Namer &isNamed) {
  const LibraryScope library(image, snapshot);
  const UserTable users = findUsers(snapshot, library);
  struct Entry {
    const DefinedFunction *function;
    const Planned *planned;
    std::uint32_t file;
    bool isNamed;
  };
  std::vector<Entry> entries;
  std::set<std::pair<std::string, std::string>> seen;
  const auto notes = std::bind_front(&Program::notesOf, &program);
  const Interface interface(image, snapshot, notes);
  const Audience audience(image, snapshot, library, interface, users, notes);
  // A program's own functions have no callers but its own, unless the user sees
  // a library in it.
  const bool isNamedPoint =
      image.contexts[&snapshot - image.snapshots.data()].role == Role::Named;
  bool hasVisible = false;
  for (const std::uint32_t index : filesByNearness(snapshot)) {
    const LoadedFile &file = snapshot.files[index];

    for (const DefinedFunction &function :
         image.sourceFiles[file.source].functions) {
      const std::string &name = function.linkageName;
      const bool isWanted = isNamed(function);
      if (!isWanted &&
          (function.isLocal || namesPrivate(name) ||
           !library.contains(function.file, name) ||
           (!isNamedPoint && (library.host.hasFile(function.file) ||
                              interface.isServersOwn(file, function)))))
        continue;
      const Binding *binding = findBinding(file, name);
      const Planned &own = plan(file.source, function);
      const Profile &profile = own.profile;
      const bool isPublic =
          profile.isAccessible &&
          (profile.isInline || interface.isExported(file, name));
      const PointId id = identify(function);
      if (!(isWanted || isPublic) || (binding && binding->isOverridden()) ||
          !seen.emplace(id.linkageName, id.localFile).second)
        continue;
      hasVisible |= isPublic && !profile.isInline && !profile.isHidden;
      entries.push_back({&function, &own, index, isWanted});
    }
  }
  // A static library may hide everything.
  std::erase_if(entries, [&](const Entry &entry) {
    const Profile &profile = entry.planned->profile;
    return hasVisible && !entry.isNamed && profile.isHidden &&
           !profile.isInline;
  });
  std::ranges::sort(entries, {}, [](const Entry &entry) {
    return std::tuple(!entry.isNamed, ~entry.planned->memoryOperations,
                      std::string_view(entry.function->linkageName),
                      entry.file);
  });

  Draft draft{
      {identify(image.pointOf(snapshot)), isWithinLibrary(image, snapshot)}};
  std::set<std::uint32_t> keys;
  for (const auto &[function, own, file, isWanted] : entries) {
    std::vector<Driver> forms =
        own->driver ? formsOf(*own->driver) : std::vector<Driver>();
    const char *obstacle =
        !isWanted &&
                audience.isBehindCInterface(snapshot.files[file], *function)
            ? "it is C++ behind the C interface that the host uses; name it "
              "with --synthesize"
        : !own->driver ? own->driver.error().message.c_str()
        : forms.empty()
            ? "it takes variable arguments, and no call shows which are safe"
        : own->profile.isEmpty && own->driver->givenTypes().empty()
            ? "it reaches nothing, as it only returns"
        : !std::ranges::all_of(forms,
                               [&](const Driver &form) {
                                 return keys.insert(form.key()).second;
                               })
            ? "its name has the same hash as another's"
            : nullptr;
    if (obstacle) {
      draft.unfit.push_back({{identify(*function), obstacle}, isWanted});
      continue;
    }
    for (Driver &driver : forms) {
      driver.file = file;
      driver.isTarget = isWanted;
      if (!isWanted)
        driver.usage = audience.usageOf(snapshot.files[file], *function);
      draft.drivers.all.push_back(std::move(driver));
    }
  }
  std::vector<Root> &roots = draft.drivers.roots;
  addGlobals(snapshot, users, roots);
  std::ranges::move(rootsOfCall(snapshot), std::back_inserter(roots));
  std::map<std::string, Address> tables;
  for (const LoadedFile &file : snapshot.files)
    for (const Binding &binding : file.bindings)
      if (binding.linkageName.starts_with("_ZTV"))
        tables.try_emplace(demangled(binding.linkageName), binding.address);
  draft.drivers.types = types.describeAll(
      [&](const std::string &tag) { return tables["vtable for " + tag]; });
  return draft;
}

bool isWithinLibrary(const Image &image, const Snapshot &snapshot) {
  const LibraryScope library(image, snapshot);
  if (snapshot.callers.empty())
    return false;
  return std::ranges::any_of(snapshot.files, [&](const LoadedFile &file) {
    return std::ranges::any_of(
        image.sourceFiles[file.source].functions,
        [&](const DefinedFunction &function) {
          return std::ranges::count(snapshot.callers, function.linkageName,
                                    &StackFrame::function) > 0 &&
                 library.contains(function.file, function.linkageName);
        });
  });
}

} // namespace invivo::synthesis
