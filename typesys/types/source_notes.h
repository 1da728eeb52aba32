// What the compiler knows of a source file that its IR does not show: what the
// declarations promise, and how the file was compiled.
#pragma once

#include "typesys/support/fields.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace invivo {

// They are the annex of a file's bitcode, so that another macro or folder does
// not make that other code. Objects outlive releases, so the members below are
// frozen: other ones need an annex with another magic number.

struct ParameterDeclaration {
  bool isNonnull = false;
  bool isOnlyWritten = false;
  /// From an array's bound; 0 for none.
  std::uint64_t bytes = 0;
  /// The position of the parameter that counts its elements.
  std::optional<std::uint32_t> length;
  /// For a struct, or a pointer to one: each member that another one counts.
  std::map<std::string, std::string> countedMembers;
};

struct Declaration {
  /// Where it is first declared; empty if that is no header.
  std::string header;
  bool isHidden = false;
  bool isDeprecated = false;

  /// With `this`.
  std::vector<ParameterDeclaration> parameters;
};

struct Inclusion {
  std::string header;
  /// What the source file itself includes to get it, which may be the same.
  std::string through;
};

struct SourceNotes {
  /// Of the functions that the file defines, by linkage name.
  std::map<std::string, Declaration> declarations;
  /// In order. Of the system's headers, only those that it includes itself.
  std::vector<Inclusion> inclusions;
  /// Clang's options that give the source its meaning, with absolute paths.
  /// Empty for a file of an earlier release.
  std::vector<std::string> options;
};

INVIVO_FIELDS(ParameterDeclaration, v.isNonnull, v.isOnlyWritten, v.bytes,
              v.length, v.countedMembers)
INVIVO_FIELDS(Declaration, v.header, v.isHidden, v.isDeprecated, v.parameters)
INVIVO_FIELDS(Inclusion, v.header, v.through)
INVIVO_FIELDS(SourceNotes, v.declarations, v.inclusions, v.options)

} // namespace invivo
