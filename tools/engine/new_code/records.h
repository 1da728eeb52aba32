// The layouts of structs, classes, unions and enumerations, from debug info.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace llvm {
class DICompositeType;
class DIType;
} // namespace llvm

namespace invivo::new_code {

struct Record {
  /// Also a base, a virtual function or an enumerator.
  struct Member {
    std::string name;
    /// In bits; or the slot, or the value.
    std::uint64_t place = 0;
    std::string kind;

    bool operator==(const Member &) const = default;
  };
  /// As the user would write it.
  std::string name;
  std::uint64_t size = 0;
  bool isEnumeration = false;
  std::vector<Member> members;
  /// The keys of the records that it holds or points to.
  std::set<std::string> leadsTo;

  /// It ends in a flexible array, so its objects can be larger than `size`.
  bool endsInArray() const {
    return !members.empty() && members.back().kind.starts_with("[0]");
  }
  /// Whether an object that this describes means the same to `newer`.
  bool staysValidIn(const Record &newer) const;
};

/// By a key that is the same in every file and build. Types with no name can
/// share one.
using Records = std::multimap<std::string, Record>;

class RecordReader {
public:
  /// Notes the records that `type` leads to, and adds the keys of the nearest
  /// to `keys`. `owner` names one that has no name. Returns what matters of
  /// `type` to the memory that holds it.
  std::string read(const llvm::DIType *type, std::string owner,
                   std::set<std::string> &keys);

  Records finish() &&;

private:
  struct Pending {
    const llvm::DICompositeType *type;
    std::string key;
    std::string name;
  };
  const std::string &keyOf(const llvm::DICompositeType &type,
                           const std::string &owner);
  Record describe(const Pending &record);

  std::map<const llvm::DICompositeType *, std::string> known;
  std::vector<Pending> pending;
};

} // namespace invivo::new_code
