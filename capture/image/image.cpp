#include "capture/image/image.h"

#include "capture/image/container.h"
#include "capture/image/records.h"
#include "typesys/support/compression.h"

#include <fcntl.h>
#include <gsl/assert>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zstd.h>

#include <cstring>
#include <set>

namespace invivo {
namespace {

tl::unexpected<Error> malformed(std::string_view detail) {
  return fail("is corrupted ({}); capture again", detail);
}

tl::unexpected<Error> tooNew(std::string_view what) {
  return fail("comes from a newer invivo: this one does not know its {}; "
              "upgrade invivo, or capture again with this one",
              what);
}

template <class T> Result<> unpack(std::string_view payload, T &record) {
  auto result = decompress(payload).and_then(fromBytes<T>);
  if (!result)
    return malformed(result.error().message);
  record = std::move(*result);
  return {};
}

} // namespace

Result<Image> Image::open(const Path &path, std::optional<std::size_t> only) {
  const FileDescriptor file(
      ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file && errno == ENOENT)
    return fail("the image '{}' does not exist; check the path, or make it "
                "with invivo-capture",
                path.string());
  if (!file || fstat(file.get(), &status) != 0)
    return fileError("read the image", path, errno);
  if (!S_ISREG(status.st_mode))
    return fail("'{}' is not a regular file; give a file made by "
                "invivo-capture",
                path.string());

  Image image;
  image.path = path;
  image.fileSize = status.st_size;
  std::string_view bytes;
  if (const std::size_t size = status.st_size; size > 0) {
    void *start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start == MAP_FAILED)
      return fileError("read the image", path, errno);
    image.mappedFile.reset(start, [size](void *at) { munmap(at, size); });
    bytes = {static_cast<const char *>(start), size};
  }
  if (const auto loaded = image.load(bytes, only); !loaded)
    return fail("'{}' {}", path.string(), loaded.error().message);
  return image;
}

Result<Image> Image::parse(const Path &name, std::string bytes) {
  Image image;
  image.path = name;
  image.fileSize = bytes.size();
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  image.mappedFile = kept;
  if (const auto loaded = image.load(*kept, {}); !loaded)
    return fail("'{}' {}", name.string(), loaded.error().message);
  return image;
}

Result<> Image::load(std::string_view bytes, std::optional<std::size_t> only) {
  const Container container = INVIVO_TRY(
      parseContainer(bytes, only ? Checksums::Trust : Checksums::Verify));
  id = fmt::format("{:016x}", container.checksum);
  std::map<SectionType, std::vector<std::string_view>> payloads;
  for (const Section &section : container.sections) {
    if (section.version == 1 && section.type <= SectionType::StartActivity)
      payloads[section.type].push_back(section.payload);
    else if (!section.isOptional)
      return tooNew(fmt::format("section of type {}, version {}",
                                static_cast<std::uint32_t>(section.type),
                                section.version));
  }
  contentSections = payloads[SectionType::FileContent];
  pageSections = payloads[SectionType::Pages];
  for (const std::string_view group : pageSections) {
    const auto size = ZSTD_getFrameContentSize(group.data(), group.size());
    if (size > pagesPerSection * pageSize || pageCount % pagesPerSection != 0)
      return malformed("a group of pages has the wrong size");
    pageCount += size / pageSize;
  }
  for (const std::string_view payload : payloads[SectionType::Info])
    INVIVO_TRY(unpack(payload, info));
  for (const std::string_view payload : payloads[SectionType::Project])
    INVIVO_TRY(unpack(payload, project));
  callCount = payloads[SectionType::Snapshot].size();
  for (const auto [from, to] :
       {std::pair{SectionType::Start, SectionType::Snapshot},
        {SectionType::StartSurroundings, SectionType::Surroundings},
        {SectionType::StartActivity, SectionType::Activity}})
    std::ranges::copy(payloads[from], std::back_inserter(payloads[to]));

  const auto unpackAll = [&](SectionType type, auto &records,
                             const std::set<std::size_t> &part) -> Result<> {
    records.resize(payloads[type].size());
    for (std::size_t i = 0; i < records.size(); ++i)
      if (!only || part.contains(i))
        INVIVO_TRY(unpack(payloads[type][i], records[i]));
    return {};
  };
  const std::set<std::size_t> own = {only.value_or(0)};
  INVIVO_TRY(unpackAll(SectionType::Snapshot, snapshots, own));
  if (snapshots.size() <= *own.begin())
    return only ? fail("was replaced while in use; run the command again")
                : malformed("it holds no snapshot");
  std::set<std::size_t> sources;
  for (const LoadedFile &file : snapshots[*own.begin()].files)
    sources.insert(file.source);
  std::set<std::size_t> tables;
  for (const LoadedModule &module : snapshots[*own.begin()].modules)
    tables.insert(module.symbols);
  INVIVO_TRY(unpackAll(SectionType::SourceFile, sourceFiles, sources));
  INVIVO_TRY(unpackAll(SectionType::SymbolTable, symbolTables, tables));
  INVIVO_TRY(unpackAll(SectionType::Surroundings, surroundings, own));
  INVIVO_TRY(unpackAll(SectionType::CallContext, contexts, own));
  INVIVO_TRY(unpackAll(SectionType::Seeds, seeds, {}));
  contexts.resize(callCount);
  contexts.resize(snapshots.size(), {Role::Entry});
  for (std::size_t i = surroundings.size(); i < snapshots.size(); ++i)
    surroundings.push_back(bareSurroundings(snapshots[i].process));
  std::vector<Activity> activities;
  INVIVO_TRY(unpackAll(SectionType::Activity, activities, own));
  for (std::size_t i = 0; i < std::min(activities.size(), snapshots.size());
       ++i)
    surroundings[i].activity = std::move(activities[i]);
  for (const Snapshot &snapshot : snapshots) {
    if (only && &snapshot != &snapshots[*only])
      continue;
    if (snapshot.runtimeInterface > currentRuntimeInterface)
      return tooNew(
          fmt::format("runtime interface {}", snapshot.runtimeInterface));
    if (!hasValidIndexes(snapshot) ||
        !hasValidIndexes(surroundingsOf(snapshot)))
      return malformed("a snapshot refers to something that is missing");
  }
  return {};
}

bool Image::hasValidIndexes(const Snapshot &snapshot) const {
  using std::ranges::all_of;
  const auto validFile = [&](const LoadedFile &file) {
    return file.source < sourceFiles.size() &&
           file.module < snapshot.modules.size();
  };
  const auto validModule = [&](const LoadedModule &module) {
    return module.symbols < symbolTables.size();
  };
  const auto validMapping = [&](const Mapping &mapping) {
    return all_of(mapping.pages, [&](const SavedPage &saved) {
      return saved.content < pageCount && mapping.range.contains(saved.address);
    });
  };
  return all_of(snapshot.files, validFile) &&
         all_of(snapshot.modules, validModule) &&
         all_of(snapshot.mappings, validMapping) &&
         snapshot.mappingAt(snapshot.registers.rsp) &&
         snapshot.pointFile < snapshot.files.size() &&
         snapshot.pointFunction < pointSource(snapshot).functions.size();
}

bool Image::hasValidIndexes(const Surroundings &saved) const {
  using std::ranges::all_of;
  const auto isWithin = [](std::uint32_t index, const auto &list) {
    return index == noIndex || index < list.size();
  };
  const auto validNode = [&](const SavedNode &node) {
    return isWithin(node.content, contentSections) &&
           all_of(node.entries, [&](const SavedEntry &entry) {
             return isWithin(entry.node, saved.nodes);
           });
  };
  const Activity &activity = saved.activity;
  return saved.workingFolder < saved.nodes.size() &&
         activity.peers.size() <= mostPeers &&
         all_of(
             activity.messages,
             [&](const SavedMessage &message) {
               return message.peer < activity.peers.size();
             }) &&
         all_of(saved.nodes, validNode) &&
         all_of(
             saved.descriptors,
             [&](const SavedDescriptor &descriptor) {
               return descriptor.node < saved.nodes.size();
             }) &&
         all_of(
             saved.lines,
             [&](const LineRow &row) {
               return isWithin(row.file, saved.lineFiles);
             });
}

std::optional<std::size_t> Image::startOf(const Snapshot &snapshot) const {
  for (std::size_t i = snapshots.size(); i-- > callCount;)
    if (snapshots[i].process.processId == snapshot.process.processId &&
        snapshots[i].process.command == snapshot.process.command)
      return i;
  return std::nullopt;
}

void Image::replaceContent(std::size_t snapshot, std::uint32_t node,
                           std::string_view bytes) {
  SavedNode &file = surroundings.at(snapshot).nodes.at(node);
  file.content = contentSections.size();
  file.skipped = 0;
  file.status.size = S_ISREG(file.status.mode) ? bytes.size() : 0;
  replacedContent = std::make_shared<std::string>(compress(bytes));
  contentSections.emplace_back(*replacedContent);
}

std::string Image::contentOf(const SavedNode &node) const {
  auto content = decompress(contentSections.at(node.content));
  Ensures(content.has_value());
  content->erase(0, node.skipped);
  return std::move(*content);
}

std::string_view Image::page(std::uint64_t index) const {
  constexpr std::size_t mostUnpacked = 8;
  const std::uint64_t section = index / pagesPerSection;
  if (!unpackedSections.contains(section)) {
    if (unpackedSections.size() == mostUnpacked)
      unpackedSections.clear();
    auto pages = decompress(pageSections[section]);
    Ensures(pages.has_value());
    unpackedSections[section] = std::move(*pages);
  }
  return std::string_view(unpackedSections[section])
      .substr(index % pagesPerSection * pageSize, pageSize);
}

std::string Image::read(const Snapshot &snapshot, AddressRange range) const {
  std::string bytes(range.size(), '\0');
  for (Address at = range.begin; at < range.end;) {
    const Address start = alignDown(at, pageSize);
    const Address end = std::min(start + pageSize, range.end);
    if (const Mapping *mapping = snapshot.mappingAt(at)) {
      const auto saved = std::ranges::lower_bound(mapping->pages, start, {},
                                                  &SavedPage::address);
      if (saved != mapping->pages.end() && saved->address == start)
        page(saved->content)
            .copy(&bytes[at - range.begin], end - at, at - start);
    }
    at = end;
  }
  return bytes;
}

std::uint64_t Image::readWord(const Snapshot &snapshot, Address address) const {
  std::uint64_t word = 0;
  if (snapshot.mappingAt(address))
    std::memcpy(&word, read(snapshot, {address, address + sizeof word}).data(),
                sizeof word);
  return word;
}

PointId identify(const DefinedFunction &function) {
  return {function.linkageName,
          function.isLocal ? Path(function.file).filename().string() : ""};
}

} // namespace invivo
