// Reads a configuration: our TOML, or AFLive's JSON.
#pragma once

#include "tools/model/options/option_table.h"
#include "typesys/constraints/config.h"
#include "typesys/support/files.h"

namespace invivo {

struct ConfigFile {
  Config points;
  Acceptances accepted;
  /// As option_table.h has them, with paths that start from the file's folder.
  Json options = Json::object();
};

/// An error names the file and the line.
Result<ConfigFile> readConfig(const Path &path);

/// `name` is for messages.
Result<Config> parseAfliveConfig(const std::string &text,
                                 const std::string &name);

} // namespace invivo
