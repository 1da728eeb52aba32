#include "typesys/synthesis/transcript.h"

#include "typesys/inputs/layout.h"
#include "typesys/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace invivo::synthesis {
namespace {

using Kind = Argument::Kind;
using Holder = Argument::Holder;
using Link = ObjectType::Link;

/// In octal, as a hexadecimal escape would take in the digits after it.
std::string literal(std::string_view bytes) {
  constexpr std::size_t mostBytes = 200;
  std::string text = "\"";
  for (const unsigned char byte : bytes.substr(0, mostBytes))
    text += byte == '\n'                  ? "\\n"
            : byte == '"' || byte == '\\' ? fmt::format("\\{:c}", byte)
            : byte >= ' ' && byte <= '~'  ? fmt::format("{:c}", byte)
                                          : fmt::format("\\{:03o}", byte);
  return bytes.size() > mostBytes
             ? fmt::format("{}\" /* and {} */", text,
                           counted(bytes.size() - mostBytes, "more byte"))
             : text + '"';
}

std::string declaration(const std::string &type, const std::string &name) {
  return type + (type.ends_with('*') ? "" : " ") + name;
}

class CallWriter {
public:
  CallWriter(const Drivers &drivers, const Sequence &sequence,
             const Transcript &transcript)
      : drivers(drivers), sequence(sequence), transcript(transcript) {}

  std::vector<std::string> write() && {
    for (const MadeCall &call : transcript.calls)
      writeCall(call);
    return std::move(lines);
  }

private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args &&...args) {
    lines.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  std::string newName(const std::string &stem) {
    const std::string usable =
        stem.starts_with('$') || stem == "this" ? "object" : stem;
    return fmt::format("{}{}", usable, ++counts[usable]);
  }

  /// An expression for a pointer to it.
  std::string nameOf(std::uint32_t index) const {
    const LiveObject &object = transcript.objects[index];
    if (object.source == LiveObject::Source::Call)
      return objectNames.at(index);
    if (object.source == LiveObject::Source::Root)
      return drivers.roots[object.index].name;
    const Link &link = drivers.types[transcript.objects[object.parent].type]
                           .links[object.index];
    std::string parent = nameOf(object.parent);
    if (link.kind == Link::Kind::Base)
      return parent;
    const std::string field = memberOf(parent, link.name);
    return link.kind == Link::Kind::Part ? '&' + field
           : link.kind == Link::Kind::PointerArray
               ? fmt::format("{}[{}]", field, object.element)
               : field;
  }

  static std::string memberOf(const std::string &pointer,
                              const std::string &member) {
    if (pointer.starts_with('&'))
      return pointer.substr(1) + '.' + member;
    return (pointer.starts_with('*') ? '(' + pointer + ')' : pointer) + "->" +
           member;
  }

  /// With the blocks that it leads to.
  std::string invent(Address block, const std::string &type,
                     std::uint64_t size = inventedSize) {
    if (std::ranges::any_of(transcript.fillings, [&](const Filling &filling) {
          return filling.block == block &&
                 filling.kind == Filling::Kind::Function;
        }))
      return "return_zero";
    std::string name = newName("invented");
    line("{} = calloc(1, {});", declaration(type, name), size);
    for (const Filling &filling : transcript.fillings) {
      if (filling.block != block)
        continue;
      const std::string spot =
          fmt::format("(char *){} + {}", name, filling.offset);
      if (filling.kind == Filling::Kind::Bytes) {
        if (filling.bytes.find_first_not_of('\0') != std::string_view::npos)
          line("memcpy({}, {}, {});", spot, literal(filling.bytes),
               filling.bytes.size());
      } else if (filling.pointer != 0) {
        line("*(void **)({}) = {};", spot, invent(filling.pointer, "void *"));
      }
    }
    return name;
  }

  static std::string numberText(const Argument &argument, std::uint64_t word) {
    const auto named =
        std::ranges::find(argument.values, static_cast<std::int64_t>(word));
    return argument.valueNames.empty() || named == argument.values.end()
               ? formatNumber(argument.format, argument.format.numberOf(word))
               : argument.valueNames[named - argument.values.begin()];
  }

  std::string writeFile(const Argument &argument, const Value &value,
                        std::size_t index) {
    if (argument.kind == Kind::File && value.choice == Value::pathOnly)
      return literal(contentOf(argument, value));
    const std::string path = literal(pathOfValue(index));
    line("/* {} holds: */ {};", path, literal(value.bytes));
    return argument.kind == Kind::File ? path
           : argument.kind == Kind::Stream
               ? fmt::format("fopen({}, \"r+\")", path)
               : fmt::format("open({}, O_RDWR)", path);
  }

  std::string writeStorage(const Argument &argument, const GivenValue &given) {
    const std::string name = newName(argument.name);
    const bool isHeld = argument.holder == Holder::Pointer;
    const bool isSlot = isHeld && argument.type != none;
    if (given.object != none)
      objectNames[given.object] = name;
    if (isSlot)
      line("{} *{} = NULL;", drivers.types[argument.type].name, name);
    else
      line("{} = calloc(1, {});",
           declaration(isHeld ? "void *" : argument.typeName, name),
           given.block.size());
    return isSlot ? '&' + name : name;
  }

  std::string writeData(const Argument &argument, const Value &value,
                        const GivenValue &given) {
    const std::string_view content = contentOf(argument, value);
    if (argument.kind == Kind::String && argument.elementSize == 1)
      return literal(content);
    if (argument.kind == Kind::Strings) {
      std::string list = "(const char *[]){";
      for (std::string_view rest = content; !rest.empty();) {
        const std::string_view one = rest.substr(0, rest.find('\0'));
        list += literal(one) + ", ";
        rest.remove_prefix(std::min(one.size() + 1, rest.size()));
      }
      return list + "NULL, NULL}";
    }
    const std::string name = newName(argument.name);
    line("void *{} = calloc(1, {});", name,
         std::max(given.block.size(), argument.size));
    if (!content.empty())
      line("memcpy({}, {}, {});", name, literal(content), content.size());
    return argument.kind == Kind::Record
               ? fmt::format("*({} *){}", argument.typeName, name)
               : name;
  }

  std::string writeValue(const Argument &argument, const Value &value,
                         std::size_t index,
                         const std::vector<std::string> &earlier) {
    const GivenValue &given = transcript.values[index];
    if (given.isNull)
      return "NULL";
    switch (argument.kind) {
    case Kind::Object:
      return nameOf(given.object);
    case Kind::Invented:
      return invent(given.block.begin, argument.typeName, given.block.size());
    case Kind::Storage:
    case Kind::Output:
      return writeStorage(argument, given);
    case Kind::Number:
    case Kind::Length:
      return numberText(argument, given.word);
    case Kind::End: {
      const std::size_t first = index - earlier.size();
      return fmt::format(
          "(char *){} + {}",
          argument.measured < earlier.size() ? earlier[argument.measured]
                                             : "start",
          given.word - transcript.values[first + argument.measured].word);
    }
    case Kind::File:
    case Kind::Stream:
    case Kind::Descriptor:
      return writeFile(argument, value, index);
    case Kind::Callback:
      return given.object == none ? "return_zero" : nameOf(given.object);
    case Kind::Context:
      return given.object == none
                 ? fmt::format("calloc(1, {})", given.block.size())
                 : nameOf(given.object);
    default:
      return writeData(argument, value, given);
    }
  }

  std::string hold(const Argument &argument, const GivenValue &given,
                   const std::string &text) {
    const bool isReference = argument.typeName.ends_with('&');
    if (given.isNull)
      return text;
    if (argument.holder == Holder::None)
      return isReference ? '*' + text : text;
    if (argument.holder != Holder::Pointer)
      return argument.kind == Kind::String
                 ? text
                 : fmt::format("{{{0}, {0} + {1}}}", text, given.block.size());
    if (argument.kind == Kind::Storage || isReference)
      return text;
    const std::string name = newName(argument.name);
    line("{} = malloc(8);", declaration(argument.typeName, name));
    line("*{} = {};", name, text);
    return name;
  }

  void writeCall(const MadeCall &made) {
    const Call &call = sequence.calls[made.position];
    const Driver &driver = drivers.all[call.driver];
    std::vector<std::string> bare;
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < driver.arguments.size(); ++i) {
      const Argument &argument = driver.arguments[i];
      const std::size_t index = made.firstValue + i;
      bare.push_back(writeValue(argument, call.values[i], index, bare));
      texts.push_back(hold(argument, transcript.values[index], bare.back()));
    }
    std::string callee = driver.function;
    if (!texts.empty() && driver.arguments.back().name == returnedName)
      texts.pop_back();
    if (driver.isMethod) {
      const std::string method = callee.substr(callee.rfind(':') + 1);
      callee = driver.arguments.front().kind == Kind::Storage
                   ? fmt::format("new ({}) {}", texts.front(),
                                 callee.substr(0, callee.rfind("::")))
                   : memberOf(texts.front(), method);
      texts.erase(texts.begin());
    }
    if (made.result != none)
      callee =
          fmt::format("{} *{} = {}", drivers.types[driver.resultType].name,
                      objectNames[made.result] = newName("object"), callee);
    line("{}({});", callee, joined(texts));
  }

  const Drivers &drivers;
  const Sequence &sequence;
  const Transcript &transcript;
  std::map<std::string, unsigned> counts;
  std::map<std::uint32_t, std::string> objectNames;
  std::vector<std::string> lines;
};

} // namespace

std::vector<std::string> describeCalls(const Drivers &drivers,
                                       const Sequence &sequence,
                                       const Transcript &transcript) {
  return CallWriter(drivers, sequence, transcript).write();
}

std::string pathOfValue(std::size_t index) {
  return fmt::format("/invivo-file-{}", index + 1);
}

} // namespace invivo::synthesis
