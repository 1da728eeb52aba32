// Reads a configuration: our TOML, or AFLive's JSON.
#pragma once

#include "capture/image/files.h"
#include "typesys/config.h"

namespace invivo {

struct ConfigFile {
  Config points;
  Acceptances accepted;
  std::vector<std::string> excluded;
};

/// An error names the file and the line.
Result<ConfigFile> readConfig(const Path &path);

/// `name` is for messages.
Result<Config> parseAfliveConfig(const std::string &text,
                                 const std::string &name);

} // namespace invivo
