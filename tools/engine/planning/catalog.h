// The functions of an image that drivers can call, and the objects that its
// snapshots hold for them.
#pragma once

#include "capture/collector/code/library_scope.h"
#include "typesys/bitcode/program.h"
#include "typesys/synthesis/object_types.h"

namespace invivo::synthesis {

struct UserTable;

/// Before any trial.
struct Draft {
  /// The named ones and then the public ones, the highest ranked first. Only
  /// the former are targets.
  Drivers drivers;

  struct Unfit : Dropped {
    bool isNamed = false;
  };
  /// The named and public functions for which there can be no driver.
  std::vector<Unfit> unfit;
};

class Catalog {
public:
  explicit Catalog(const Image &image);

  using Namer = std::function<bool(const DefinedFunction &)>;
  Draft draft(const Snapshot &snapshot, const Namer &isNamed);

  /// The objects that the captured call takes or returns. Types keep their
  /// numbers in all drafts.
  std::vector<Root> rootsOfCall(const Snapshot &snapshot);

  const SourceNotes &notesOf(std::uint32_t source) {
    return program.notesOf(source);
  }

  const Image &image;
  /// Its files are the image's.
  Program program;

private:
  struct Planned {
    Profile profile;
    Result<Driver> driver;
    std::uint64_t memoryOperations = 0;
  };

  const Planned &plan(std::uint32_t source, const DefinedFunction &function);
  const FileUses &usesIn(std::uint32_t source);
  std::vector<Driver> formsOf(const Driver &driver);
  UserTable findUsers(const Snapshot &snapshot, const LibraryScope &library);
  void addGlobals(const Snapshot &snapshot, const UserTable &users,
                  std::vector<Root> &roots);

  ObjectTypes types;
  std::map<const DefinedFunction *, Planned> planned;
  std::map<std::uint32_t, FileUses> fileUses;
};

/// The library made the captured call itself.
bool isWithinLibrary(const Image &image, const Snapshot &snapshot);

} // namespace invivo::synthesis
