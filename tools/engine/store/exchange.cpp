#include "tools/engine/store/exchange.h"

#include "typesys/support/archive.h"
#include "typesys/support/compression.h"

#include <cereal/types/utility.hpp>

namespace invivo {
namespace {

constexpr std::string_view kind = "invivo inputs ";
constexpr std::string_view heading = "invivo inputs 1\n";
constexpr const char *extension = ".inputs";
/// Otherwise the reads would grow with the square of the number of shards.
constexpr std::size_t mostFilesOfSlice = 32;
constexpr std::uint64_t largestFile = 256 * megabyte;

struct Parcel {
  /// Each one's name, and whether it is content instead of a number.
  std::vector<std::pair<std::string, bool>> arguments;
  std::vector<std::string> inputs;
};
INVIVO_FIELDS(Parcel, v.arguments, v.inputs)

Result<Parcel> readParcel(const Path &path) {
  const std::string bytes = INVIVO_TRY(readFile(path, largestFile));
  if (contentId(bytes) != path.stem() || !bytes.starts_with(kind))
    return fail("'{}' is damaged; delete it", path.string());
  if (!bytes.starts_with(heading))
    return fail(
        "'{}' comes from a newer invivo; give all shards the same release",
        path.string());
  return decompress(std::string_view(bytes).substr(heading.size()))
      .and_then(fromBytes<Parcel>);
}

} // namespace

Exchange::Delivery Exchange::receive(const Layout &wanted,
                                     const Texts &captured) {
  // In an order of this shard's own, so that every file finds readers.
  std::map<std::uint64_t, Path> unread;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error);
       entry != std::filesystem::directory_iterator(); entry.increment(error))
    if (const std::string name = entry->path().filename();
        name.ends_with(extension) && !seen.contains(name))
      unread[checksum(name, shard)] = entry->path();
  Delivery delivery;
  std::size_t count = 0;
  for (const auto &[place, path] : unread) {
    if (count++ == mostFilesOfSlice)
      break;
    seen.insert(path.filename());
    const auto parcel = readParcel(path);
    if (!parcel) {
      // Anyone may clear the folder out at any time.
      if (exists(path, error))
        delivery.problems.push_back("left out a file of the exchange: " +
                                    parcel.error().message);
      continue;
    }
    Layout layout;
    for (const auto &[name, hasContent] : parcel->arguments)
      layout.push_back(
          {hasContent ? Field::Kind::Buffer : Field::Kind::Number, name});
    for (const std::string &input : parcel->inputs)
      delivery.inputs.push_back(reencodeInput(input, layout, wanted, captured));
  }
  return delivery;
}

Result<> Exchange::send(const Layout &layout,
                        const std::vector<std::string> &inputs) {
  if (inputs.empty())
    return {};
  Parcel parcel{.inputs = inputs};
  for (const Field &field : layout)
    parcel.arguments.emplace_back(field.name, field.hasContent());
  const std::string bytes = std::string(heading) + compress(toBytes(parcel));
  const std::string name = contentId(bytes) + extension;
  seen.insert(name);
  INVIVO_TRY(createFolders(folder));
  return writeFile(folder / name, bytes);
}

} // namespace invivo
