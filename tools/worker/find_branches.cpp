// The ways that fuzzing has not taken, by how much code lies behind each. It
// goes by lines, which are all that the snapshots of a campaign share.
#include "capture/collector/code/function_names.h"
#include "tools/worker/tasks.h"

namespace invivo::worker {
namespace {

using Function = CompiledFile::FunctionLines;

class BranchFinder {
public:
  BranchFinder(const Session &session, const Lines &reached)
      : reached(reached) {
    for (const CompiledFile &file : session.files)
      for (const Function &function : file.lines)
        if (session.library.contains(function.file, function.linkageName) &&
            std::ranges::count(
                named[function.linkageName], function.file,
                [&](std::size_t i) { return nodes[i].function->file; }) == 0) {
          named[function.linkageName].push_back(nodes.size());
          nodes.push_back({&function});
        }
    for (Node &node : nodes) {
      std::set<std::uint32_t> lines;
      for (const CompiledFile::Block &block : node.function->blocks)
        add(*node.function, block, lines, node.callees);
      node.isReached = std::ranges::any_of(
          node.function->blocks.front().lines, [&](std::uint32_t line) {
            return hasLine(reached, node.function->file, line);
          });
      node.unreachedLines = lines.size();
    }
  }

  std::vector<Branch> find(bool listsUncalled) {
    if (listsUncalled)
      findUncalled();
    for (const Node &node : nodes)
      if (node.isReached)
        findIn(*node.function);
    keepLargest(branches);
    return branches;
  }

  std::map<std::string, CodeBehind>
  findCodeBehind(const FindBranchesTask &task) const {
    std::vector<bool> isFuzzed(nodes.size());
    for (const std::string &name : task.fuzzedFunctions)
      markBehind(name, isFuzzed);
    std::map<std::string, CodeBehind> behind;
    for (const std::string &name : task.entrances) {
      std::vector<bool> isBehind(nodes.size());
      markBehind(name, isBehind);
      for (std::size_t i = 0; i < nodes.size(); ++i)
        if (isBehind[i]) {
          CodeBehind &own = behind[name];
          own.unreachedLines += nodes[i].unreachedLines;
          own.hasGained |=
              (!isFuzzed[i] || nodes[i].function->linkageName == name) &&
              (hasAnyOf(*nodes[i].function, task.gained) ||
               hasAnyOf(*nodes[i].function, task.varied));
        }
    }
    return behind;
  }

private:
  static bool hasAnyOf(const Function &function, const Lines &lines) {
    return std::ranges::any_of(
        function.blocks, [&](const CompiledFile::Block &block) {
          return std::ranges::any_of(block.lines, [&](std::uint32_t line) {
            return hasLine(lines, function.file, line);
          });
        });
  }

  void markBehind(const std::string &name, std::vector<bool> &isMarked) const {
    std::vector<std::size_t> pending;
    if (named.contains(name))
      pending = named.at(name);
    while (!pending.empty()) {
      const std::size_t index = pending.back();
      pending.pop_back();
      if (!isMarked[index])
        std::ranges::copy(nodes[index].callees, std::back_inserter(pending));
      isMarked[index] = true;
    }
  }

  struct Node {
    const Function *function;
    bool isReached = false;
    std::size_t unreachedLines = 0;
    std::vector<std::size_t> callees;
  };

  void add(const Function &function, const CompiledFile::Block &block,
           std::set<std::uint32_t> &unreached,
           std::vector<std::size_t> &callees) {
    for (const std::uint32_t line : block.lines)
      if (!hasLine(reached, function.file, line))
        unreached.insert(line);
    for (const std::string &name : block.callees) {
      const auto found = named.find(name);
      if (found == named.end())
        continue;
      // Static functions of several files can share a name.
      const auto local =
          std::ranges::find(found->second, function.file, [&](std::size_t i) {
            return nodes[i].function->file;
          });
      callees.push_back(local == found->second.end() ? found->second.front()
                                                     : *local);
    }
  }

  std::uint64_t countBehind(std::vector<std::size_t> pending) const {
    std::vector<bool> isSeen(nodes.size());
    std::uint64_t count = 0;
    while (!pending.empty()) {
      const std::size_t index = pending.back();
      pending.pop_back();
      const Node &node = nodes[index];
      if (node.isReached || isSeen[index])
        continue;
      isSeen[index] = true;
      count += node.unreachedLines;
      pending.insert(pending.end(), node.callees.begin(), node.callees.end());
    }
    return count;
  }

  void findUncalled() {
    std::vector<bool> isCalled(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i)
      for (const std::size_t callee : nodes[i].callees)
        if (callee != i)
          isCalled[callee] = true;
    for (std::size_t i = 0; i < nodes.size(); ++i)
      if (const Function &function = *nodes[i].function;
          !isCalled[i] && !nodes[i].isReached &&
          !function.blocks.front().lines.empty()) {
        const std::uint32_t first = function.blocks.front().lines.front();
        branches.push_back({function.file, qualifiedName(function.linkageName),
                            first, first, countBehind({i})});
      }
  }

  void findIn(const Function &function) {
    const auto &blocks = function.blocks;
    std::vector<std::vector<std::size_t>> dominated(blocks.size());
    for (std::size_t i = 1; i < blocks.size(); ++i)
      dominated[blocks[i].dominator].push_back(i);
    for (std::size_t i = 1; i < blocks.size(); ++i) {
      std::vector<std::uint32_t> own = blocks[i].lines;
      std::erase(own, blocks[i].branchLine);
      if (own.empty() ||
          !hasLine(reached, function.file, blocks[i].branchLine) ||
          std::ranges::any_of(own, [&](std::uint32_t line) {
            return hasLine(reached, function.file, line);
          }))
        continue;
      std::set<std::uint32_t> lines;
      std::vector<std::size_t> callees;
      for (std::vector<std::size_t> pending = {i}; !pending.empty();) {
        const std::size_t next = pending.back();
        pending.pop_back();
        add(function, blocks[next], lines, callees);
        pending.insert(pending.end(), dominated[next].begin(),
                       dominated[next].end());
      }
      branches.push_back({function.file, qualifiedName(function.linkageName),
                          blocks[i].branchLine, own.front(),
                          lines.size() + countBehind(std::move(callees))});
    }
  }

  const Lines &reached;
  std::vector<Node> nodes;
  std::map<std::string, std::vector<std::size_t>> named;
  std::vector<Branch> branches;
};

} // namespace

FindBranchesTask::Answer perform(Session &session, const FindBranchesTask &task,
                                 Status & /*status*/) {
  BranchFinder finder(session, task.reached);
  return {finder.find(task.listsUncalled), finder.findCodeBehind(task)};
}

} // namespace invivo::worker
