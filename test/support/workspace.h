// A scratch folder in which a test types commands as a user would.
#pragma once

#include "typesys/support/files.h"

#include <nlohmann/json.hpp>

#include <set>

namespace invivo::test {

/// Its objects compare equal whatever the order of their keys.
using Json = nlohmann::json;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

class Workspace {
public:
  /// Starts with a copy of the files in test/programs and in its `topic`
  /// folder. A large topic has only subfolders, whose files are copied side by
  /// side.
  explicit Workspace(const std::string &topic = "");

  /// In the environment of all later scripts.
  void set(const std::string &name, const std::string &value);
  /// With bash -e, the built commands first in PATH, and a kill timeout.
  Outcome run(const std::string &script) const;
  /// Fails the test unless the script exits with `status`.
  Outcome expect(int status, const std::string &script) const;
  /// Standard output of a script that must succeed.
  std::string output(const std::string &script) const;

  /// Builds `arguments` with host.c, captures `target` in image.ivi, and
  /// deletes the program.
  void capture(const std::string &arguments) const;
  /// Fuzzes image.ivi into a new `out`, from a fixed seed. Returns the summary.
  Json fuzz(int status, const std::string &options = "--runs 3000") const;
  /// The same for `invivo run`, with a few runs from the seeds "!", "#" and
  /// "?", and no synthesized calls unless asked. `options` end with the host.
  Json runOn(int status, const std::string &options) const;
  /// Installs invivo, moves that to "my tools" and puts it first in PATH.
  void install();
  /// Writes each code block of a page in docs/ that opens with its file's name
  /// in a comment.
  void writeExamples(const std::string &page) const;
  /// What image.ivi holds.
  Json inspect() const;

  Path path(const std::string &name) const { return folder.path() / name; }
  bool exists(const std::string &name) const;
  std::string read(const std::string &name) const;
  void write(const std::string &name, std::string_view bytes) const;

private:
  TemporaryFolder folder;
  /// Of compiled code, so that no test depends on another or on the user's.
  TemporaryFolder cache;
  std::map<std::string, std::string> environment;
};

using Values = std::multiset<std::string>;

/// That key of each entry of the list.
Values each(const Json &list, const char *key);

/// The value, or else a failed test.
template <class T> T valueOf(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return takeValue(result);
}

} // namespace invivo::test
