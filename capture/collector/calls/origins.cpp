#include "capture/collector/calls/origins.h"
#include "typesys/inputs/captured_fields.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>

namespace invivo {
namespace {

/// Pieces to look for, as a caller may have added or changed a header. Short or
/// uniform ones are found anywhere by chance.
std::vector<std::string_view> samplesOf(std::string_view bytes) {
  constexpr std::size_t shortest = 12;
  constexpr std::size_t longest = 48;
  std::vector samples = {bytes.substr(0, longest),
                         bytes.substr(bytes.size() / 2, longest)};
  std::erase_if(samples, [](std::string_view sample) {
    return sample.size() < shortest ||
           std::set(sample.begin(), sample.end()).size() < 4;
  });
  return samples;
}

std::string describeFile(const Path &path) {
  return fmt::format("the file '{}'", path.filename().string());
}

Origin findBytes(std::string_view bytes, const ProcessState &process,
                 const RecentInput &recent) {
  const std::vector<std::string_view> samples = samplesOf(bytes);
  Origin origin;
  const auto isIn = [&](std::string_view source, const std::string &name) {
    if (std::ranges::none_of(samples, [&](std::string_view sample) {
          return memmem(source.data(), source.size(), sample.data(),
                        sample.size());
        }))
      return false;
    origin = {name, !source.starts_with(samples.front())};
    return true;
  };
  // The name of a file is not data.
  for (std::size_t i = 1; i < process.command.size(); ++i) {
    const std::string &word = process.command[i];
    if (statusOf(Path(process.workingFolder) / word, true))
      continue;
    if (bytes.size() > 2 && word == bytes)
      return {"the command line"};
    if (isIn(word, "the command line"))
      return origin;
  }
  if (samples.empty() || isIn(recent.piped, "a pipe") ||
      isIn(recent.received, "a connection"))
    return origin;
  std::vector<Path> files(recent.files.rbegin(), recent.files.rend());
  for (const Descriptor &open : process.descriptors)
    if ((open.flags & O_ACCMODE) != O_WRONLY && open.target.starts_with('/'))
      files.emplace_back(open.target);
  constexpr std::size_t searched = 4 * megabyte;
  for (const Path &file : files)
    if (isIn(readPart(file, 0, searched).value_or(""), describeFile(file)))
      break;
  return origin;
}

/// A literal, such as a key to look up, may well be in the input too.
bool isConstant(Address address, const Snapshot &snapshot) {
  const Mapping *own = snapshot.mappingAt(address);
  return own && !(own->protection & PROT_WRITE) && !own->path.empty() &&
         std::ranges::any_of(snapshot.mappings, [&](const Mapping &other) {
           return other.path == own->path && (other.protection & PROT_EXEC);
         });
}

} // namespace

Origin findOrigin(const PlannedCall &planned, const LiveCall &call,
                  const Snapshot &snapshot, const RecentInput &recent) {
  for (std::size_t i = 0; i < planned.layout.size(); ++i) {
    const Field &field = planned.layout[i];
    const Address start = capturedStart(field, call).value_or(0);
    if (field.kind == Field::Kind::File)
      return {describeFile(call.readString(start).value_or(""))};
    if (field.isExternal())
      return {"a stream"};
    if (!field.isInMemory() || isConstant(start, snapshot))
      continue;
    Origin origin = findBytes(planned.captured[i], snapshot.process, recent);
    const Extent extent = call.extentOf(start);
    origin.isCursor &= extent.isObject && extent.range.begin != start;
    if (!origin.source.empty())
      return origin;
  }
  return {};
}

} // namespace invivo
