// Whether a function is meant for the library's users, by how it is declared.
#pragma once

#include "capture/collector/code/library_scope.h"
#include "typesys/types/source_notes.h"

namespace invivo {

enum class Exposure : std::uint8_t {
  Public,
  /// By a library that hides others, and that is all the evidence.
  Exported,
  Unknown,
  Private
};

class Interface {
public:
  /// Of a source file, by its index in the image.
  using Notes = std::function<const SourceNotes &(std::uint32_t)>;

  /// Both outlive this.
  Interface(const Image &image, const Snapshot &snapshot, Notes notesOf);

  Exposure exposureOf(const LoadedFile &file,
                      const DefinedFunction &function) const;
  /// It is part of a server's program, and no installed header offers it. So
  /// its only callers are the server's, and what a client can do is all that
  /// counts.
  bool isServersOwn(const LoadedFile &file,
                    const DefinedFunction &function) const;
  bool isInHeader(const LoadedFile &file,
                  const DefinedFunction &function) const;
  /// True of all that is in the program itself.
  bool isExported(const LoadedFile &file,
                  const std::string &linkageName) const {
    return file.module == 0 || exports.at(file.module).contains(linkageName);
  }

  /// The host includes a header of the library's, and so shows what users do.
  bool hasHeadersInUse() const { return !hostsHeaders.empty(); }

private:
  /// An empty one if the file has none.
  Declaration declarationOf(const LoadedFile &file,
                            const DefinedFunction &function) const;

  Notes notesOf;
  bool isOfServer = false;
  /// By name, since a build may give the host a copy.
  std::set<std::string> hostsHeaders;
  /// By shared library.
  std::map<std::uint32_t, std::set<std::string_view>> exports;
  /// Those that hide some of their functions, and so have chosen the rest.
  std::set<std::uint32_t> selective;
};

} // namespace invivo
