#include "tools/engine/planning/audience.h"

namespace invivo::synthesis {

Audience::Audience(const Image &image, const Snapshot &snapshot,
                   const LibraryScope &library, const Interface &interface,
                   const UserTable &table, Interface::Notes notes)
    : image(image), interface(interface), table(table),
      notesOf(std::move(notes)) {
  for (const LoadedFile &file : snapshot.files)
    for (const DefinedFunction &function :
         image.sourceFiles[file.source].functions)
      if (!function.isLocal &&
          library.contains(function.file, function.linkageName)) {
        hasSharedLibrary |= file.module != 0;
        auto &[all, unused] = declared[headerOf(file, function)];
        ++all;
        unused += usersOf(function).ofLibrary.empty() ? 1 : 0;
        // A tool that comes with the library may reach into it here and there.
        if (usersOf(function).hasHost)
          ++(function.linkageName.starts_with("_Z") ? callsOfCxx : callsOfC);
      }
  if (interface.hasHeadersInUse())
    return;
  for (const LoadedFile &file : snapshot.files)
    for (const auto &[header, through] : notesOf(file.source).inclusions)
      if (isForUsers(through))
        includedForUsers.insert(header);
}

std::string Audience::headerOf(const LoadedFile &file,
                               const DefinedFunction &function) const {
  const auto &all = notesOf(file.source).declarations;
  const auto found = all.find(function.linkageName);
  return found == all.end() ? "" : found->second.header;
}

const UserTable::Users &
Audience::usersOf(const DefinedFunction &function) const {
  static const UserTable::Users nobody;
  const auto found = table.users.find(function.linkageName);
  return found == table.users.end() ? nobody : found->second;
}

/// A library uses nearly all of a header that it has written for itself.
bool Audience::isForUsers(const std::string &header) const {
  const auto found = declared.find(header);
  return !header.empty() && found != declared.end() &&
         3 * found->second.second >= found->second.first;
}

/// Nobody outside can call it, though they can most functions of its file.
bool Audience::isLeftOutOfHeaders(const LoadedFile &file,
                                  const DefinedFunction &function) const {
  if (!headerOf(file, function).empty())
    return false;
  const SourceFile &source = image.sourceFiles[file.source];
  int balance = 0;
  for (const DefinedFunction &other : source.functions)
    if (!other.isLocal && other.file == source.path)
      balance += headerOf(file, other).empty() ? -1 : 1;
  return balance > 0;
}

bool Audience::isBehindCInterface(const LoadedFile &file,
                                  const DefinedFunction &function) const {
  constexpr unsigned leastMajority = 3;
  const Exposure exposure = interface.exposureOf(file, function);
  return callsOfC >= leastMajority * (callsOfCxx + 1) &&
         function.linkageName.starts_with("_Z") && !usersOf(function).hasHost &&
         exposure != Exposure::Public && exposure != Exposure::Exported;
}

Usage Audience::usageOf(const LoadedFile &file,
                        const DefinedFunction &function) const {
  const std::string header = headerOf(file, function);
  const UserTable::Users &users = usersOf(function);
  // Beside a shared library, what the program's other source files define is
  // the program's own.
  if (hasSharedLibrary && file.module == 0 &&
      function.file == image.sourceFiles[file.source].path &&
      std::ranges::count(Path(header), "include") == 0)
    return Usage::Inner;

  const Exposure exposure = interface.exposureOf(file, function);
  const bool mayGoByHeader =
      exposure == Exposure::Exported ||
      (exposure == Exposure::Unknown && !interface.hasHeadersInUse());
  if (exposure == Exposure::Public || users.hasHost ||
      (mayGoByHeader &&
       (isForUsers(header) || includedForUsers.contains(header))))
    return Usage::Outer;
  if (isLeftOutOfHeaders(file, function))
    return Usage::Inner;
  if (users.ofLibrary.empty())
    return Usage::Outer;
  return users.ofLibrary.size() <= 2 && users.sources == std::set{file.source}
             ? Usage::Shared
             : Usage::Inner;
}

} // namespace invivo::synthesis
