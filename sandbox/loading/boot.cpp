#include "sandbox/loading/boot.h"

#include "sandbox/kernel/files/descriptors.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/kernel/files/notifiers.h"
#include "sandbox/kernel/network/peers.h"
#include "sandbox/kernel/process/guest_signals.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/loading/captured_threads.h"
#include "typesys/support/processors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

namespace invivo::sandbox {
namespace {

void bootProcess(const ProcessState &state, const Surroundings &saved) {
  process = &make(
      Process{.realAtCapture = state.realNanoseconds,
              .monotonicAtCapture = state.monotonicNanoseconds,
              .processorAtCapture = saved.processorNanoseconds,
              .id = state.processId,
              .parentId = saved.parentId,
              .processGroup = saved.processGroup,
              .session = saved.session,
              .userId = state.userId,
              .groupId = state.groupId,
              .otherUserIds = {state.userId, state.userId},
              .otherGroupIds = {state.groupId, state.groupId},
              .forksToFollow = saved.activity.forks,
              .hasPeers = !saved.activity.peers.empty(),
              .fileModeMask = saved.fileModeMask,
              .processors = std::clamp(saved.processors, 1U, mostProcessors)});
  process->limits.fill({RLIM_INFINITY, RLIM_INFINITY});
  process->limits[RLIMIT_STACK].rlim_cur = state.stackLimit;
  process->limits[RLIMIT_NOFILE] = {1024, 1024};
  for (std::size_t i = 0;
       i < std::min(saved.resourceLimits.size(), process->limits.size()); ++i)
    process->limits[i] = {saved.resourceLimits[i][0],
                          saved.resourceLimits[i][1]};
  utsname &names = process->names;
  const std::array fields = {names.sysname, names.nodename, names.release,
                             names.version, names.machine,  names.domainname};
  for (std::size_t i = 0; i < std::min(saved.systemNames.size(), fields.size());
       ++i)
    saved.systemNames[i].copy(fields[i], sizeof names.sysname - 1);

  signals = &make(Signals{.actions = state.signals.actions});
}

std::vector<Node *> bootNodes(const Image &image, const Surroundings &saved,
                              std::deque<std::string> &contents) {
  std::vector<Node *> nodes;
  for (const SavedNode &from : saved.nodes) {
    Node &node = make(Node{.status = from.status,
                           .content = from.linkTarget,
                           .isSaved = from.content != noIndex,
                           .isComplete = from.isComplete});
    if (node.isSaved)
      node.content = contents.emplace_back(image.contentOf(from));
    nodes.push_back(&node);
  }
  for (std::size_t i = 0; i < nodes.size(); ++i)
    for (const SavedEntry &entry : saved.nodes[i].entries) {
      Node &folder = *nodes[i];
      Node *node = entry.node == noIndex ? nullptr : nodes[entry.node];
      // A folder that was moved or mounted again has several names. Its first
      // stays its own, so that going up always ends at the root.
      if (node && !node->parent && entry.node > i)
        node->parent = &folder;
      Entry *added = &make(Entry{entry.name, node});
      (folder.entries ? folder.lastEntry->next : folder.entries) = added;
      folder.lastEntry = added;
    }
  return nodes;
}

void bootDescriptors(const Surroundings &saved,
                     const std::vector<Node *> &nodes) {
  constexpr std::size_t fewestSlots = 4096;
  const std::size_t count =
      fewestSlots +
      (saved.descriptors.empty() ? 0 : saved.descriptors.back().number);
  using Slot = DescriptorTable::Slot;
  descriptors->slots = {
      static_cast<Slot *>(allocateRecord(count * sizeof(Slot))), count};
  for (Node *&transcript : descriptors->transcripts)
    transcript = &make<Node>();
  for (const SavedDescriptor &from : saved.descriptors) {
    const bool isStream =
        from.number == STDOUT_FILENO || from.number == STDERR_FILENO;
    OpenFile *file = fileOf(from.original);
    // After 2>&1, or on a terminal, the two still have to be told apart.
    if (!file || isStream)
      file = &make(OpenFile{.node = nodes[from.node],
                            .offset = from.offset,
                            .flags = static_cast<int>(from.flags & ~O_CLOEXEC),
                            .stream = isStream ? from.number : 0});
    install(*file, from.flags & O_CLOEXEC, from.number);
  }
}

void bootNetwork(const Activity &activity, std::string_view dialogue) {
  for (const SavedNotifier &saved : activity.notifiers)
    if (OpenFile *file = fileOf(saved.descriptor); file && !file->node->special)
      file->node = &restoreNotifier(saved).node;
  network = &make(Network{.gathered = &make<Node>()});
  restoreSockets(activity.sockets);
  std::ranges::for_each(activity.notifiers, restoreInterests);
  outside = peers = &make(Peers(activity, dialogue));
}

void addChangedFiles(const Node &folder, const std::string &path,
                     Writings &writings) {
  for (const Entry *entry = folder.entries; entry; entry = entry->next) {
    Node *node = entry->node;
    if (!node)
      continue;
    const std::string inner = fmt::format("{}/{}", path, entry->name);
    if (node->is(S_IFDIR) && node->parent == &folder)
      addChangedFiles(*node, inner, writings);
    takeSharedWrites(*node);
    if (node->is(S_IFREG) && node->isChanged)
      writings.files[inner] = node->content;
  }
}

} // namespace

std::deque<std::string> bootKernel(const Image &image, const Snapshot &snapshot,
                                   AddressRange breakRoom) {
  const Surroundings &saved = image.surroundingsOf(snapshot);
  static std::string dialogue;
  registerServices();
  // First what most executions change, so that it shares a page.
  fileSystem = &make<FileSystem>();
  descriptors = &make<DescriptorTable>();
  mappings =
      &make(Mappings{.programBreak = breakRoom.begin, .breakRoom = breakRoom});
  bootProcess(snapshot.process, saved);
  bootThreads(snapshot, saved);

  std::deque<std::string> contents;
  const std::vector<Node *> nodes = bootNodes(image, saved, contents);
  fileSystem->root = nodes.front();
  fileSystem->workingFolder = nodes[saved.workingFolder];
  bootDescriptors(saved, nodes);
  bootNetwork(saved.activity, dialogue.assign(dialogueOf(saved.activity)));
  for (const Mapping &mapping : snapshot.mappings)
    if (const SavedNode *file =
            mapping.isShared ? findSavedNode(saved, mapping.path) : nullptr;
        file && file->content != noIndex)
      addMapping({mapping.range, static_cast<int>(mapping.protection),
                  nodes[file - saved.nodes.data()], mapping.fileOffset, true});
  return contents;
}

Writings collectWritings() {
  Writings writings{std::string(descriptors->transcripts[0]->content),
                    std::string(descriptors->transcripts[1]->content)};
  addChangedFiles(*fileSystem->root, "", writings);
  writings.conversation = collectConversation();
  return writings;
}

std::vector<SaidMessage> collectConversation() {
  std::vector<SaidMessage> all;
  for (const Said *said = peers->conversation.first; said; said = said->next)
    all.push_back({said->step.verb, said->step.peer,
                   std::string(said->step.bytes), said->size});
  return all;
}

} // namespace invivo::sandbox
