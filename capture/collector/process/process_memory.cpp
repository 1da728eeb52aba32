#include "capture/collector/process/process_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

namespace invivo {

namespace {

/// Each range becomes a mapping of its own, which allows no access.
void splitOffGuards(std::vector<Mapping> &mappings,
                    const std::vector<AddressRange> &guards) {
  std::vector<Mapping> pieces;
  auto guard = guards.begin();
  for (Mapping &whole : mappings) {
    const std::vector<SavedPage> pages = std::exchange(whole.pages, {});
    auto page = pages.begin();
    Address at = whole.range.begin;
    const auto addUpTo = [&](Address end, std::uint32_t protection) {
      if (at == end)
        return;
      Mapping &piece = pieces.emplace_back(whole);
      piece.range = {std::exchange(at, end), end};
      piece.protection = protection;
      for (; page != pages.end() && page->address < end; ++page)
        piece.pages.push_back(*page);
    };
    for (; guard != guards.end() && guard->begin < whole.range.end; ++guard) {
      addUpTo(guard->begin, whole.protection);
      addUpTo(guard->end, PROT_NONE);
    }
    addUpTo(whole.range.end, whole.protection);
  }
  mappings = std::move(pieces);
}

} // namespace

std::string ProcessMemory::read(Address start, std::uint64_t size,
                                std::vector<Address> *refused) const {
  std::string bytes(size, '\0');
  for (std::uint64_t done = 0; done < size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(memory.get(), &bytes[done], size - done,
                                 static_cast<off_t>(start + done)));
    if (count < 0 && errno == EIO && refused)
      refused->push_back(start + done);
    done =
        count > 0 ? done + count : alignUp(start + done + 1, pageSize) - start;
  }
  return bytes;
}

Result<std::vector<Mapping>> ProcessMemory::listMappings() const {
  lseek(maps.get(), 0, SEEK_SET);
  std::istringstream lines(
      INVIVO_TRY(readAll(maps.get(), "/proc/self/maps", 256 * megabyte)));
  std::vector<Mapping> mappings;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    Mapping mapping;
    char dash = 0;
    std::string permissions;
    std::string skipped;
    fields >> std::hex >> mapping.range.begin >> dash >> mapping.range.end >>
        permissions >> mapping.fileOffset >> skipped >> skipped >> std::ws;
    std::getline(fields, mapping.path);
    // The kernel's own pages: they cannot be read or mapped again.
    if (mapping.path == "[vsyscall]" || mapping.path.starts_with("[vvar"))
      continue;
    mapping.protection = (permissions.at(0) == 'r' ? PROT_READ : 0) |
                         (permissions.at(1) == 'w' ? PROT_WRITE : 0) |
                         (permissions.at(2) == 'x' ? PROT_EXEC : 0);
    mapping.isShared = permissions.at(3) == 's';
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

std::vector<bool> ProcessMemory::touchedPages(const Mapping &mapping,
                                              AddressRange range) const {
  std::vector<bool> touched(range.size() / pageSize, true);
  if (mapping.isShared || mapping.path.starts_with('/') ||
      mapping.path == "[vdso]")
    return touched;
  // A guard region counts as swapped.
  constexpr std::uint64_t presentOrSwapped = 3ULL << 62;
  std::vector<std::uint64_t> entries(touched.size(), presentOrSwapped);
  if (pread(pagemap.get(), entries.data(), entries.size() * 8,
            static_cast<off_t>(range.begin / pageSize * 8)) > 0)
    for (std::size_t i = 0; i < entries.size(); ++i)
      touched[i] = (entries[i] & presentOrSwapped) != 0;
  return touched;
}

Result<> ProcessMemory::savePages(std::vector<Mapping> &mappings,
                                  const std::vector<AddressRange> &omitted,
                                  ImageWriter &writer) const {
  constexpr std::uint64_t batchSize = 16 * megabyte;
  static const std::string zeros(pageSize, '\0');
  std::uint64_t saved = 0;
  // The list of mappings does not show what MADV_GUARD_INSTALL has done.
  std::vector<AddressRange> guards;
  for (Mapping &mapping : mappings) {
    std::vector<Address> refused;
    std::vector<AddressRange> holes = omitted;
    std::erase_if(holes, [&](AddressRange hole) {
      return hole.size() < pageSize || !hole.overlaps(mapping.range);
    });
    const auto savePage = [&](Address address, std::string_view page) {
      if (std::ranges::any_of(holes, [&](AddressRange hole) {
            return hole.begin <= address && address + pageSize <= hole.end;
          }))
        return;
      if (page != zeros) {
        mapping.pages.push_back({address, writer.addPage(page)});
        saved += pageSize;
      }
    };
    for (Address start = mapping.range.begin;
         mapping.protection != PROT_NONE && start < mapping.range.end;
         start += batchSize) {
      const std::vector<bool> touched = touchedPages(
          mapping, {start, std::min(start + batchSize, mapping.range.end)});
      for (std::size_t first = 0; first < touched.size();) {
        constexpr std::size_t longestRun = 16;
        std::size_t count = 0;
        while (count < longestRun && first + count < touched.size() &&
               touched[first + count])
          ++count;
        const std::string run =
            read(start + first * pageSize, count * pageSize, &refused);
        for (std::size_t i = 0; i < count; ++i)
          savePage(start + (first + i) * pageSize,
                   std::string_view(run).substr(i * pageSize, pageSize));
        first += std::max<std::size_t>(count, 1);
      }
      if (saved > maxSavedBytes)
        return fail("the host holds more than the limit of {} GB of memory; "
                    "run it on a smaller input",
                    maxSavedBytes >> 30);
    }
    // The pages of a device, or beyond a file's end, cannot be read either.
    if (mapping.isShared || mapping.path.starts_with('/'))
      continue;
    for (const Address page : refused)
      if (page != mapping.range.begin && !guards.empty() &&
          guards.back().end == page)
        guards.back().end += pageSize;
      else
        guards.push_back({page, page + pageSize});
  }
  splitOffGuards(mappings, guards);
  return {};
}

} // namespace invivo
