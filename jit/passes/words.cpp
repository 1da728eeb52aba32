// The automatic dictionary: the constants that code may look for in its input.
#include "jit/passes/passes.h"
#include "typesys/support/llvm_versions/operands.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

namespace invivo {
namespace {

using namespace llvm;
using Words = std::set<std::string>;

constexpr std::size_t longestWord = 64;

bool looksLikeComparison(const User *user) {
  const auto *call = dyn_cast<CallBase>(user);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee &&
         any_of(std::array{"cmp", "compare", "equal", "match", "strstr",
                           "memmem", "find", "with", "prefix"},
                [&](StringRef part) {
                  return callee->getName().contains_insensitive(part);
                });
}

/// Keywords, as opposed to messages, formats and the names that assert prints.
bool looksLikeKeyword(const GlobalVariable &variable, StringRef text) {
  constexpr std::size_t longestKeyword = 24;
  return text.size() <= longestKeyword &&
         !variable.getName().starts_with("__") && all_of(text, [](char letter) {
           return isPrint(letter) && letter != ' ' && letter != '%';
         });
}

void addString(const GlobalVariable &variable, Words &words) {
  const auto *data =
      variable.isConstant() && variable.hasInitializer()
          ? dyn_cast<ConstantDataArray>(variable.getInitializer())
          : nullptr;
  if (!data || !data->isString())
    return;
  const StringRef text =
      data->isCString() ? data->getAsCString() : data->getAsString();
  if (text.size() >= 2 && text.size() <= longestWord &&
      (looksLikeKeyword(variable, text) ||
       any_of(variable.users(), looksLikeComparison)))
    words.emplace(text);
}

/// In both byte orders. Small numbers, and small negative ones, are no magic.
void addNumber(const Value *value, Words &words) {
  const auto *number = dyn_cast<ConstantInt>(value);
  if (!number || number->getBitWidth() > 64 ||
      number->getValue().getSignificantBits() <= 17)
    return;
  const std::uint64_t bits = number->getZExtValue();
  std::string bytes(reinterpret_cast<const char *>(&bits),
                    bits > UINT32_MAX ? 8 : 4);
  words.insert(bytes);
  words.emplace(bytes.rbegin(), bytes.rend());
}

} // namespace

void collectWords(Module &module, CompiledFile &file) {
  Words words;
  for (const GlobalVariable &variable : module.globals())
    addString(variable, words);
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (const auto *comparison = dyn_cast<ICmpInst>(&instruction);
          isa<SwitchInst>(instruction) ||
          (comparison && comparison->isEquality()))
        for (const Value *operand : operandsOf(instruction))
          addNumber(operand, words);
  file.words.assign(words.begin(), words.end());
}

} // namespace invivo
