// One point's folder of inputs that shards trade. A file appears whole, is
// named by its content and never changes, so nobody waits for anybody, and a
// shard that runs twice writes the same names. docs/reference/formats.md has
// the bytes.
#pragma once

#include "capture/image/image.h"
#include "tools/engine/store/corpus.h"
#include "tools/model/plan.h"

namespace invivo {

class Exchange {
public:
  Exchange(Path folder, std::uint64_t shard)
      : folder(std::move(folder)), shard(shard) {}

  struct Delivery {
    /// In the layout that was asked for.
    std::vector<std::string> inputs;
    std::vector<std::string> problems;
  };

  /// From a bounded number of the files that it has not yet read.
  Delivery receive(const Layout &wanted, const Texts &captured);
  Result<> send(const Layout &layout, const std::vector<std::string> &inputs);

private:
  Path folder;
  std::uint64_t shard;
  Names seen;
};

} // namespace invivo
