#include "typesys/synthesis/transcript.h"

#include "typesys/inputs/layout.h"
#include "typesys/support/text.h"
#include "typesys/synthesis/object_types.h"
#include "typesys/synthesis/program_helpers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace invivo::synthesis {
namespace {

using Kind = Argument::Kind;
using Holder = Argument::Holder;
using Link = ObjectType::Link;

/// In octal, as a hexadecimal escape would take in the digits after it.
std::string spellBytes(std::string_view bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes)
    text +=
        byte == '\n' ? "\\n"
        : byte == '"' || byte == '\\' || (byte == '?' && text.ends_with('?'))
            ? fmt::format("\\{:c}", byte)
        : byte >= ' ' && byte <= '~' ? fmt::format("{:c}", byte)
                                     : fmt::format("\\{:03o}", byte);
  return text + '"';
}

std::string declaration(const std::string &type, const std::string &name) {
  return type + (type.ends_with('*') ? "" : " ") + name;
}

class CallWriter {
public:
  CallWriter(const Drivers &drivers, const Sequence &sequence,
             const Transcript &transcript, Dialect dialect)
      : drivers(drivers), sequence(sequence), transcript(transcript),
        dialect(dialect) {}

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

  bool isProgram() const { return dialect != Dialect::Report; }

  std::string literal(std::string_view bytes) const {
    constexpr std::size_t mostShown = 200;
    constexpr std::size_t ofLine = 64;
    if (!isProgram())
      return spellBytes(bytes.substr(0, mostShown)) +
             (bytes.size() > mostShown
                  ? fmt::format(" /* and {} */",
                                counted(bytes.size() - mostShown, "more byte"))
                  : "");
    std::string text = spellBytes(bytes.substr(0, ofLine));
    for (std::size_t at = ofLine; at < bytes.size(); at += ofLine)
      text += "\n      " + spellBytes(bytes.substr(at, ofLine));
    return text;
  }

  /// From `void *`, which only C does by itself.
  std::string converted(const Argument &argument,
                        const std::string &text) const {
    std::string type = argument.typeName;
    if (type.ends_with('&'))
      type = type.substr(0, type.find('&')) + '*';
    return dialect == Dialect::Cxx ? fmt::format("({}){}", type, text) : text;
  }

  std::string spellType(std::uint32_t type) const {
    const std::string &name = drivers.types[type].name;
    return dialect != Dialect::C && name.starts_with(structWord)
               ? name.substr(structWord.size())
               : name;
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
    // In C, the variable that a call has set up is a `void *`.
    if (const LiveObject &whole = transcript.objects[object.parent];
        dialect == Dialect::C && whole.source == LiveObject::Source::Call &&
        transcript.calls[whole.index].result != object.parent)
      parent = fmt::format("(({} *){})", spellType(whole.type), parent);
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
      return nameOfCallback({});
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

  std::string writeInvented(const Argument &argument, AddressRange block) {
    if (!isProgram())
      return invent(block.begin, argument.typeName, block.size());
    const std::string name = invent(block.begin, "void *", block.size());
    // Once the fault is fixed, the call goes on to read these.
    for (const std::uint64_t offset : argument.pointerOffsets)
      if (std::ranges::none_of(transcript.fillings, [&](const Filling &one) {
            return one.block == block.begin && one.offset == offset;
          }))
        line("*(void **)((char *){} + {}) = calloc(1, {});", name, offset,
             inventedSize);
    return converted(argument, name);
  }

  static std::string numberText(const Argument &argument, std::uint64_t word) {
    const auto named =
        std::ranges::find(argument.values, static_cast<std::int64_t>(word));
    if (!argument.valueNames.empty() && named != argument.values.end())
      return argument.valueNames[named - argument.values.begin()];
    std::string text =
        formatNumber(argument.format, argument.format.numberOf(word));
    // C has no literals for these.
    if (text.ends_with("inf") || text.ends_with("nan")) {
      text += text.back() == 'f' ? "()" : "(\"\")";
      text.insert(text.starts_with('-') ? 1 : 0, "__builtin_");
    }
    return text;
  }

  std::string writeFile(const Argument &argument, const Value &value,
                        std::size_t index) {
    if (argument.kind == Kind::File && value.choice == Value::pathOnly)
      return literal(contentOf(argument, value));
    const std::string path =
        literal(pathOfValue(index).substr(isProgram() ? 1 : 0));
    if (isProgram())
      line("write_file({}, {}, {});", path, literal(value.bytes),
           value.bytes.size());
    else
      line("/* {} holds: */ {};", path, literal(value.bytes));
    return argument.kind == Kind::File ? path
           : argument.kind == Kind::Stream
               ? fmt::format("fopen({}, \"r+\")", path)
               : fmt::format("open({}, O_RDWR)", path);
  }

  std::string writeStorage(const Argument &argument, const GivenValue &given) {
    std::string name = newName(argument.name);
    const bool isHeld = argument.holder == Holder::Pointer;
    const bool isSlot = isHeld && argument.type != none;
    if (given.object != none)
      objectNames[given.object] = name;
    if (isSlot) {
      line("{} *{} = NULL;",
           dialect == Dialect::C ? "void" : spellType(argument.type), name);
      return (dialect == Dialect::C ? "(void *)&" : "&") + name;
    }
    const std::string block = fmt::format("calloc(1, {})", given.block.size());
    if (dialect == Dialect::Cxx && !isHeld && argument.name != "this" &&
        argument.name != returnedName)
      line("auto {} = {};", name, converted(argument, block));
    else if (dialect != Dialect::Cxx || argument.name != "this")
      line("{} = {};",
           declaration(isHeld || isProgram() ? "void *" : argument.typeName,
                       name),
           block);
    return name;
  }

  std::string writeData(const Argument &argument, const Value &value,
                        const GivenValue &given) {
    const std::string_view content = contentOf(argument, value);
    // A sanitizer sees more around a block than around a literal.
    if (argument.kind == Kind::String && argument.elementSize == 1 &&
        (!isProgram() || argument.holder > Holder::Pointer))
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
    const std::uint64_t size = std::max(given.block.size(), argument.size);
    // AddressSanitizer gives an empty block a byte.
    if (isProgram() && size == 0)
      line("void *{} = (char *)malloc(1) + 1;", name);
    else if (isProgram() && argument.kind == Kind::String &&
             argument.elementSize == 1)
      line("void *{} = strdup({});", name, literal(content));
    else
      line("void *{} = calloc(1, {});", name, size);
    if (!content.empty() && !lines.back().ends_with("\");"))
      line("memcpy({}, {}, {});", name, literal(content), content.size());
    return argument.kind == Kind::Record
               ? fmt::format("*({} *){}", argument.typeName, name)
           : argument.holder == Holder::None ? converted(argument, name)
                                             : name;
  }

  std::string writeValue(const Argument &argument, const Value &value,
                         std::size_t index,
                         const std::vector<std::string> &earlier) {
    const GivenValue &given = transcript.values[index];
    if (given.isNull)
      return converted(argument, "NULL");
    switch (argument.kind) {
    case Kind::Object:
      return nameOf(given.object);
    case Kind::Invented:
      return writeInvented(argument, given.block);
    case Kind::Storage:
    case Kind::Output:
      return writeStorage(argument, given);
    case Kind::Number:
    case Kind::Length:
      // Overloads go by the type.
      return argument.holder == Holder::None && argument.valueNames.empty() &&
                     !argument.typeName.ends_with('&')
                 ? converted(argument, numberText(argument, given.word))
                 : numberText(argument, given.word);
    case Kind::End: {
      const std::size_t first = index - earlier.size();
      const std::string end = fmt::format(
          "(char *){} + {}",
          argument.measured < earlier.size() ? earlier[argument.measured]
                                             : "start",
          given.word - transcript.values[first + argument.measured].word);
      return isProgram() ? converted(argument, "(void *)(" + end + ")") : end;
    }
    case Kind::File:
    case Kind::Stream:
    case Kind::Descriptor:
      return writeFile(argument, value, index);
    case Kind::Callback:
      if (given.object != none)
        return nameOf(given.object);
      return isProgram()
                 ? converted(argument, "(void *)" + nameOfCallback(answersOf(
                                                        argument, value)))
                 : nameOfCallback(answersOf(argument, value));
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
      return argument.kind == Kind::String ? text
             : argument.holder == Holder::StringView
                 ? fmt::format("{{(char *){}, {}}}", text, given.block.size())
                 : fmt::format(
                       "{{(unsigned char *){0}, (unsigned char *){0} + {1}}}",
                       text, given.block.size());
    if (argument.kind == Kind::Storage || isReference)
      return text;
    std::string name = newName(argument.name);
    if (isProgram()) {
      const bool isNumber =
          argument.kind == Kind::Number || argument.kind == Kind::Length;
      line("{} = {};",
           declaration(isNumber ? argument.typeName.substr(
                                      0, argument.typeName.size() - 2)
                                : "void *",
                       name),
           text);
      return isNumber ? '&' + name : converted(argument, "(void *)&" + name);
    }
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
      // No declaration converts it.
      if (driver.isVariable(i) && argument.kind == Kind::Number &&
          argument.format.bits == 64 && dialect != Dialect::Cxx)
        texts.back().insert(0, '(' + argument.typeName + ')');
    }
    std::string callee = driver.function;
    if (!texts.empty() && driver.arguments.back().name == returnedName)
      texts.pop_back();
    if (driver.isMethod) {
      const std::string method = callee.substr(callee.rfind(':') + 1);
      const std::string type = callee.substr(0, callee.rfind("::"));
      callee = driver.arguments.front().kind != Kind::Storage
                   ? memberOf(texts.front(), method)
               : isProgram()
                   ? fmt::format("auto {} = new {}", texts.front(), type)
                   : fmt::format("new ({}) {}", texts.front(), type);
      texts.erase(texts.begin());
    }
    const std::string text = fmt::format("{}({})", callee, joined(texts));
    const std::uint32_t failing =
        made.hasLackedMemory ? call.failingAllocation : 0;
    if (failing != 0)
      line("{}({});", failingFunction, failing);
    if (made.result != none || (isProgram() && driver.returnsPointer())) {
      const std::string name = objectNames[made.result] =
          newName(made.result == none ? "result" : "object");
      line("{}{} = {};",
           dialect == Dialect::Cxx ? "auto &&"
           : isProgram()           ? "__auto_type "
                                   : spellType(driver.resultType) + " *",
           name, text);
      if (isProgram() && made.result != none &&
          !driver.resultName.ends_with('&'))
        line("if (!{})\n    exit(0);", name);
    } else if (isProgram() && driver.statusBits != 0 && !made.hasFailed &&
               &made != &transcript.calls.back()) {
      line("if ({} {})\n    exit(0);", text,
           driver.success ? fmt::format("!= {}", *driver.success) : "< 0");
    } else {
      line("{};", text);
    }
    if (failing != 0 && isProgram())
      line("{}(0);", failingFunction);
  }

  const Drivers &drivers;
  const Sequence &sequence;
  const Transcript &transcript;
  const Dialect dialect;
  std::map<std::string, unsigned> counts;
  std::map<std::uint32_t, std::string> objectNames;
  std::vector<std::string> lines;
};

} // namespace

std::vector<std::string> describeCalls(const Drivers &drivers,
                                       const Sequence &sequence,
                                       const Transcript &transcript,
                                       Dialect dialect) {
  return CallWriter(drivers, sequence, transcript, dialect).write();
}

std::string pathOfValue(std::size_t index) {
  return fmt::format("/invivo-file-{}", index + 1);
}

} // namespace invivo::synthesis
