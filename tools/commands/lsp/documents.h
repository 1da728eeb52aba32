// Source files as the editor has them. Lines count from 0 here, and the
// protocol's characters are UTF-16's units.
#pragma once

#include "tools/commands/lsp/channel.h"
#include "typesys/support/files.h"

namespace invivo::lsp {

/// Empty for anything but a file.
Path pathOf(const std::string &uri);

class Text {
public:
  explicit Text(std::string_view content = {});

  /// Empty beyond the end.
  std::string_view line(std::size_t number) const;
  /// From a byte of that line, or else from its indentation, to its end.
  Json rangeOf(std::size_t number, std::optional<std::size_t> byte = {}) const;
  /// The identifier at a position, or nothing.
  std::string_view wordAt(const Json &position) const;

  /// Where a function that was at `number` starts now, as edits move it.
  std::size_t findDefinition(std::string_view name, std::size_t number) const;
  /// The line that closes the first brace from there on.
  std::size_t endOfBody(std::size_t number) const;

private:
  std::vector<std::string> lines;
};

class Documents {
public:
  void open(const std::string &uri, const std::string &content);
  void close(const std::string &uri) { opened.erase(resolve(pathOf(uri))); }

  /// The one name of a file, however debug info or the editor spell it.
  Path resolve(const Path &path) const;
  /// The editor's own, if it has the file open.
  std::string uriOf(const Path &path) const;
  /// The editor's text, or else the saved one.
  Text textOf(const Path &path) const;

  /// What relative paths start from.
  Path root;

private:
  struct Opened {
    std::string uri;
    Text text;
  };
  std::map<Path, Opened> opened;
};

} // namespace invivo::lsp
