#include "typesys/inference/entrances.h"

#include "typesys/inference/inference.h"
#include "typesys/support/names.h"
#include "typesys/support/words.h"

namespace invivo {
namespace {

constexpr const char *useBuffer = "have the host also call a function that "
                                  "takes the data as a buffer, string "
                                  "or file, or name an inner one with --point";
constexpr const char *useConstraint =
    "name it with --point, and say what to fuzz with --constraint or --config";

/// Whether it is a callback through which the library gets its input, by its
/// name or its type's.
bool isSource(const std::string &name, const Type &type) {
  if (!type.isCallback())
    return false;
  return hasWord(name + ' ' + type.name,
                 {"in", "input", "source", "src", "get", "getc", "next", "fill",
                  "fetch", "recv", "pull", "read", "reader"});
}

bool givesResult(const Type &type) {
  return type.pointee().isFunction() && !type.pointee().tag.starts_with('(');
}

Entrance through(const std::string &what, const Parameter &parameter,
                 const char *remedy, bool isCertain,
                 Entrance::Way way = Entrance::Way::Other) {
  return {.reason = fmt::format("its data comes through {} '{}', which is not "
                                "mutated",
                                what, parameter.name),
          .remedy = remedy,
          .isCertain = isCertain,
          .way = way};
}

std::optional<Entrance> findIndirectWay(const Signature &signature,
                                        bool isParser) {
  for (const Parameter &parameter : signature.parameters) {
    const Type &type = *parameter.type;
    if (type.pointee().isInputStream())
      return through("the C++ stream", parameter, useBuffer, true,
                     Entrance::Way::Stream);
    if (isSource(parameter.name, type))
      return through("the callback", parameter, useBuffer, true,
                     Entrance::Way::Callback);
  }
  for (const Parameter &parameter : signature.parameters)
    if (isParser && givesResult(*parameter.type))
      return through("the callback", parameter, useBuffer, true,
                     Entrance::Way::Callback);
  return std::nullopt;
}

std::optional<Entrance> findObject(const Signature &signature, bool isParser) {
  for (const Parameter &parameter : signature.parameters)
    for (const Type::Member &member : parameter.type->pointee().members)
      if (const Type &type = *member.type;
          type.pointee().isInputStream() || isSource(member.name, type) ||
          (isParser && (type.mayPointToBytes() || type.isStream() ||
                        type.isContainer() || givesResult(type))))
        return through("the object", parameter, useConstraint, isParser);
  for (const Parameter &parameter : signature.parameters)
    if (const Type &type = parameter.type->pointee();
        isParser && !type.isNumber())
      return through("the object", parameter, useConstraint, false);
  return std::nullopt;
}

} // namespace

std::optional<Entrance> findEntrance(Program &program, std::size_t file,
                                     const std::string &linkageName,
                                     std::string_view name, bool isFuzzed,
                                     const std::set<std::string> &fuzzedTypes,
                                     bool hostReadStandardInput) {
  const auto signature = program.signatureOf(file, linkageName);
  if (!signature)
    return std::nullopt;
  // Making or ending a parser gives it no data.
  const bool isParser = namesParser(name) &&
                        !suggests(name, Meaning::Destroys) &&
                        !hasWord(name, {"new", "create"});
  if (auto way = findIndirectWay(*signature, isParser && !isFuzzed);
      way || isFuzzed)
    return way;
  // A mention alone shows little: every flex scanner falls back on stdin.
  if (hostReadStandardInput &&
      program.soonUsesAny(file, linkageName,
                          {"stdin", "getchar", "getchar_unlocked", "scanf",
                           "__isoc99_scanf", "__isoc23_scanf", "_ZSt3cin"}))
    return Entrance{.reason = "it reads standard input by itself",
                    .remedy = "name it with --point, and add --constraint "
                              "'stream(0)'",
                    .isCertain = true,
                    .way = Entrance::Way::Reading};
  const bool reads = program.soonUsesAny(
      file, linkageName,
      {"read", "fread", "fgets", "fgetc", "getc", "getc_unlocked", "getline",
       "getdelim", "pread", "pread64", "recv", "recvfrom", "recvmsg",
       "__isoc99_fscanf"});
  if (mayTakeData(*signature))
    return Entrance{.reason = "none of its calls had an argument that was "
                              "clearly data",
                    .remedy = useConstraint,
                    .isCertain = isParser || reads,
                    .way =
                        reads ? Entrance::Way::Reading : Entrance::Way::Other};
  if (reads)
    return Entrance{.reason = "it reads a file or socket that no argument "
                              "names",
                    .remedy = useConstraint,
                    .isCertain = isParser,
                    .way = Entrance::Way::Reading};
  if (!isParser &&
      std::ranges::any_of(signature->parameters, [&](const Parameter &one) {
        return fuzzedTypes.contains(one.type->pointee().bareName);
      }))
    return std::nullopt;
  if (auto object = findObject(*signature, isParser))
    return object;
  const auto isNumber = [](const Parameter &one) {
    return one.type->isNumber();
  };
  const auto &parameters = signature->parameters;
  if (const auto number = std::ranges::find_if(parameters, isNumber);
      number != parameters.end() &&
      (isParser || std::ranges::all_of(parameters, isNumber)))
    return through("the number", *number, useConstraint, isParser,
                   Entrance::Way::Number);
  return std::nullopt;
}

} // namespace invivo
