// The seeds, as OSS-Fuzz takes them.
#include "tools/engine/jobs/jobs.h"
#include "tools/protocol/worker_channel.h"

#include <minizip/zip.h>

namespace invivo::exporting {

Result<std::string> archiveOf(const std::map<std::string, Path> &inputs,
                              const Path &scratch) {
  const Path path = scratch / "seeds.zip";
  const auto close = [](zipFile file) { return zipClose(file, nullptr); };
  std::unique_ptr<void, decltype(close)> archive(
      zipOpen64(path.c_str(), APPEND_STATUS_CREATE));
  const zip_fileinfo earliest{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  for (const auto &[name, file] : inputs) {
    const std::string input = INVIVO_TRY(readFile(file, maxInputSize));
    if (zipOpenNewFileInZip(archive.get(), name.c_str(), &earliest, nullptr, 0,
                            nullptr, 0, nullptr, Z_DEFLATED,
                            Z_DEFAULT_COMPRESSION) != ZIP_OK ||
        zipWriteInFileInZip(archive.get(), input.data(), input.size()) !=
            ZIP_OK ||
        zipCloseFileInZip(archive.get()) != ZIP_OK)
      return fileError("write", path, errno);
  }
  if (close(archive.release()) != ZIP_OK)
    return fileError("write", path, errno);
  return readFile(path, 4 * maxInputSize);
}

} // namespace invivo::exporting
