#include "capture/collector/code/function_names.h"

#include "typesys/support/suggestions.h"

#include <fmt/format.h>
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

/// The variants of target_clones add a suffix to the name. So do OpenMP's
/// outlined parts, which are no variants.
bool isVariantOf(const std::string &linkageName, const std::string &name) {
  return linkageName.starts_with(name + '.') &&
         linkageName.find(".omp_") == std::string::npos &&
         !linkageName.ends_with(".resolver");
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

std::string baseName(const std::string &linkageName) {
  const std::string name = qualifiedName(linkageName);
  return name.substr(name.rfind(':') + 1);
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
  return typed == linkageName || isVariantOf(linkageName, typed) ||
         endsWithScoped(qualifiedName(linkageName), typed) ||
         (typed.find('(') != std::string::npos &&
          endsWithScoped(demangled(linkageName), typed));
}

std::vector<const PointConfig *> entriesFor(const Config &config,
                                            const std::string &linkageName) {
  std::vector<const PointConfig *> entries;
  for (const PointConfig &entry : config)
    if (namesFunction(entry.function, linkageName))
      entries.push_back(&entry);
  return entries;
}

Config choosePoints(const Config &config,
                    const std::vector<std::string> &names) {
  if (names.empty())
    return config;
  Config chosen;
  for (const std::string &name : names) {
    const std::size_t before = chosen.size();
    for (const PointConfig &entry : config)
      if (endsWithScoped(qualifiedName(name), entry.function) ||
          endsWithScoped(entry.function.substr(0, entry.function.find('(')),
                         name) ||
          namesFunction(entry.function, name))
        chosen.push_back(entry);
    if (chosen.size() == before)
      chosen.push_back({name});
  }
  return chosen;
}

std::string suggestNames(const std::string &typed,
                         const std::set<std::string> &linkageNames) {
  std::vector<std::string> names;
  std::ranges::transform(linkageNames, std::back_inserter(names),
                         qualifiedName);
  return suggest(typed, names);
}

} // namespace invivo
