#include "capture/collector/function_names.h"

#include "typesys/support/text.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace invivo {
namespace {

std::string adopt(char *text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text ? text : "";
}

bool endsWithScoped(std::string name, std::string typed) {
  std::erase(name, ' ');
  std::erase(typed, ' ');
  return name == typed || name.ends_with("::" + typed);
}

} // namespace

std::string demangled(const std::string &linkageName) {
  return linkageName.starts_with("_Z") ? llvm::demangle(linkageName)
                                       : linkageName;
}

std::string qualifiedName(const std::string &linkageName) {
  llvm::ItaniumPartialDemangler demangler;
  if (!linkageName.starts_with("_Z") ||
      demangler.partialDemangle(linkageName.c_str()) || !demangler.isFunction())
    // An assembler name starts with a mark.
    return linkageName.substr(linkageName.starts_with('\1') ? 1 : 0);
  const std::string scope =
      adopt(demangler.getFunctionDeclContextName(nullptr, nullptr));
  const std::string base =
      adopt(demangler.getFunctionBaseName(nullptr, nullptr));
  return scope.empty() ? base : scope + "::" + base;
}

std::string describeFrame(const StackFrame &frame) {
  std::string text = frame.function.empty() ? "??" : demangled(frame.function);
  if (!frame.file.empty())
    text += fmt::format(" {}:{}", frame.file, frame.line);
  else if (!frame.module.empty())
    text += fmt::format(" ({}+{:#x})", frame.module, frame.moduleOffset);
  return frame.column == 0 ? text : fmt::format("{}:{}", text, frame.column);
}

bool namesFunction(const std::string &typed, const std::string &linkageName) {
  return typed == linkageName ||
         endsWithScoped(typed.find('(') == std::string::npos
                            ? qualifiedName(linkageName)
                            : demangled(linkageName),
                        typed);
}

std::string suggestNames(const std::string &typed,
                         const std::set<std::string> &linkageNames) {
  constexpr std::size_t mostSuggestions = 4;
  const unsigned farthest = std::max<unsigned>(2, typed.size() / 3);
  std::set<std::pair<unsigned, std::string>> near;
  for (const std::string &linkageName : linkageNames) {
    const std::string name = qualifiedName(linkageName);
    const llvm::StringRef whole = name;
    const llvm::StringRef base =
        whole.contains("::") ? whole.rsplit("::").second : whole;
    unsigned distance =
        std::min(whole.edit_distance_insensitive(typed, true, farthest),
                 base.edit_distance_insensitive(typed, true, farthest));
    if (distance > farthest && typed.size() > 3 &&
        whole.contains_insensitive(typed))
      distance = farthest;
    if (distance <= farthest)
      near.emplace(distance, name);
  }
  std::vector<std::string> names;
  for (const auto &[distance, name] : near)
    if (names.size() < mostSuggestions)
      names.push_back("'" + name + "'");
  return names.empty() ? "" : "did you mean " + joined(names, " or ") + "?";
}

} // namespace invivo
