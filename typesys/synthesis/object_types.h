// Numbers the types of objects across a program's files. A struct that one file
// only declares gets its fields from another that defines it.
#pragma once

#include "typesys/synthesis/drivers.h"
#include "typesys/types/types.h"

#include <functional>
#include <map>

namespace invivo::synthesis {

/// Starts the name of an object's type where that is no typedef, as C needs it.
inline constexpr std::string_view structWord = "struct ";

class ObjectTypes {
public:
  /// Of what a pointer or reference leads to; `none` unless that is an object
  /// or a function. The type outlives this.
  std::uint32_t targetOf(const Type &pointer);
  /// The same for the object or function itself.
  std::uint32_t indexOf(const Type &type);
  /// What a `void *` leads to.
  std::uint32_t untyped();

  bool isFunction(std::uint32_t index) const {
    return entries[index].type->isFunction();
  }

  /// Last. It adds the types that fields lead to. `findTable` gives the
  /// address of the virtual table for a tag, or 0.
  std::vector<ObjectType>
  describeAll(const std::function<Address(const std::string &)> &findTable);

private:
  struct Entry {
    std::string name;
    /// A definition, once one is known.
    const Type *type = nullptr;
  };

  std::uint32_t add(const std::string &tag, const Type &type);
  void addLinks(const Type &type, const std::string &name, std::uint64_t offset,
                ObjectType &described);
  void addMembers(const Type &type, const std::string &prefix,
                  std::uint64_t offset, ObjectType &described);

  std::vector<Entry> entries;
  std::map<std::string, std::uint32_t> byTag;
};

} // namespace invivo::synthesis
