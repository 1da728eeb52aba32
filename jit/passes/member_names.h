// What the debug info says of a struct's arrays. IR has no names, and does not
// tell a last member from the padding after it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>

namespace llvm {
class DICompositeType;
class Module;
class StructType;
} // namespace llvm

namespace invivo {

class MemberNames {
public:
  explicit MemberNames(const llvm::Module &module) : module(module) {}

  /// Nothing if the array is the struct's last member, which may go on beyond
  /// it, or if the struct is not described.
  std::optional<llvm::StringRef> ofInnerMember(llvm::StructType &owner,
                                               unsigned position);

private:
  using Name = std::optional<llvm::StringRef>;
  Name find(llvm::StructType &owner, unsigned position);

  const llvm::Module &module;
  /// By their bits. Most files never need them.
  std::optional<std::multimap<std::uint64_t, const llvm::DICompositeType *>>
      structs;
  std::map<std::pair<llvm::StructType *, unsigned>, Name> known;
};

} // namespace invivo
