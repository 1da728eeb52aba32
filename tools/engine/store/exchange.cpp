#include "tools/engine/store/exchange.h"

#include "typesys/support/archive.h"
#include "typesys/support/compression.h"

#include <cereal/types/utility.hpp>

namespace invivo {
namespace {

constexpr std::string_view kind = "invivo inputs ";
constexpr std::string_view heading = "invivo inputs 1\n";
constexpr const char *extension = ".inputs";
/// Without a limit, the reads would grow with the square of the number of
/// shards.
constexpr std::size_t mostFilesOfSlice = 32;
constexpr std::uint64_t largestFile = 256 * megabyte;

struct InputBatch {
  /// Each one's name, and whether it is content instead of a number.
  std::vector<std::pair<std::string, bool>> arguments;
  std::vector<std::string> inputs;
};
INVIVO_FIELDS(InputBatch, v.arguments, v.inputs)

Result<InputBatch> readInputBatch(const Path &path) {
  const std::string bytes = INVIVO_TRY(readFile(path, largestFile));
  if (contentId(bytes) != path.stem() || !bytes.starts_with(kind))
    return fail("'{}' is damaged; delete it", path.string());
  if (!bytes.starts_with(heading))
    return fail(
        "'{}' comes from a newer invivo; give all shards the same release",
        path.string());
  return decompress(std::string_view(bytes).substr(heading.size()))
      .and_then(fromBytes<InputBatch>);
}

} // namespace

Exchange::Delivery Exchange::receive(const Layout &wanted,
                                     const Texts &captured) {
  // Each shard reads in its own order, so that every file is read by some.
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
    const auto batch = readInputBatch(path);
    if (!batch) {
      // Anyone may clear the folder out at any time.
      if (exists(path, error))
        delivery.problems.push_back("left out a file of the exchange: " +
                                    batch.error().message);
      continue;
    }
    Layout layout;
    for (const auto &[name, hasContent] : batch->arguments)
      layout.push_back(
          {hasContent ? Field::Kind::Buffer : Field::Kind::Number, name});
    for (const std::string &input : batch->inputs)
      delivery.inputs.push_back(reencodeInput(input, layout, wanted, captured));
  }
  return delivery;
}

Result<> Exchange::send(const Layout &layout,
                        const std::vector<std::string> &inputs) {
  if (inputs.empty())
    return {};
  InputBatch batch{.inputs = inputs};
  for (const Field &field : layout)
    batch.arguments.emplace_back(field.name, field.hasContent());
  const std::string bytes = std::string(heading) + compress(toBytes(batch));
  const std::string name = contentId(bytes) + extension;
  seen.insert(name);
  INVIVO_TRY(createFolders(folder));
  return writeFile(folder / name, bytes);
}

} // namespace invivo
