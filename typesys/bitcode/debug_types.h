// Debug info's types as ours.
#pragma once

#include "typesys/types/types.h"

#include <deque>
#include <map>
#include <memory>

namespace llvm {
class DIType;
} // namespace llvm

namespace invivo {

class TypeTable {
public:
  /// With all that it refers to. Null stands for void.
  const Type *typeOf(const llvm::DIType *type);

  const std::shared_ptr<std::deque<Type>> types =
      std::make_shared<std::deque<Type>>();

private:
  const Type *reserve(const llvm::DIType *type);
  void fill(const llvm::DIType *declared, Type &type);
  void fillStruct(const llvm::DIType &bare, Type &type);
  bool fillContainer(const llvm::DIType &bare, Type &type);
  const Type *add(Type type) { return &types->emplace_back(std::move(type)); }

  std::map<const llvm::DIType *, Type *> known;
  /// A queue, not recursion: chains of structs can be very long.
  std::vector<const llvm::DIType *> unfilled;
};

} // namespace invivo
