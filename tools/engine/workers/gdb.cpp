// Runs a finding again under gdb, on the client's terminal.
#include "tools/engine/workers/replayer.h"

#include "capture/image/queries/module_file.h"
#include "typesys/support/installation.h"
#include "typesys/support/subprocess.h"

#include <llvm/Support/Program.h>
#include <sys/mman.h>
#include <unistd.h>

namespace invivo {
namespace {

/// The sandbox uses these signals in normal work, so gdb must pass them on. The
/// captured program's files are added after the stop, or gdb would set
/// breakpoints in them before they are mapped.
constexpr const char *script = R"(set startup-with-shell off
set disable-randomization off
set print thread-events off
set print inferior-events off
set logging file /dev/null
set logging redirect on
set logging enabled on
handle SIGSEGV SIGBUS SIGFPE SIGILL SIGSYS SIGVTALRM nostop noprint pass
run
if !$_isvoid($_exitcode)
  quit
end
{}set logging enabled off
set logging redirect off
set logging file gdb.txt
echo Stopped at the fault. The program cannot go on from here.\n
backtrace 48
frame
)";

/// One argument of a command of gdb's. It holds no line end.
std::string gdbWord(const std::string &text) {
  std::string word;
  for (const unsigned char letter : text)
    word +=
        fmt::format("{}{:c}", std::isalnum(letter) || letter == '/' ? "" : "\\",
                    static_cast<char>(letter));
  return word;
}

Result<std::string> loadModules(const Image &image, const Snapshot &snapshot,
                                const Path &scratch) {
  std::string commands;
  for (const LoadedModule &module : snapshot.modules) {
    if (module.path.find_first_of("\r\n") == std::string::npos &&
        isStillOnDisk(image, snapshot, module)) {
      commands += fmt::format("add-symbol-file {} -o {:#x}\n",
                              gdbWord(module.path), module.base);
      continue;
    }
    const Path standIn =
        scratch / fmt::format("module-{:x}", module.range.begin);
    INVIVO_TRY(writeFile(standIn, makeSymbolFile(image, snapshot, module),
                         Readers::Owner, Flush::No));
    commands += fmt::format("add-symbol-file {}\n", gdbWord(standIn));
  }
  return commands;
}

} // namespace

Result<> checkGdb() {
  if (!llvm::sys::findProgramByName("gdb"))
    return fail(
        "--gdb needs gdb, which is not in PATH; install version 12 or later");
  return {};
}

Result<> debugInGdb(const Replay &replay, std::map<int, int> streams) {
  const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  worker::Setup setup = replay.setup;
  setup.scratchFolder = scratch.path();
  const worker::DebugTask task{replay.task.input,
                               replay.finding ? replay.finding->kind : ""};
  const Image image =
      INVIVO_TRY(Image::openPart(setup.image, setup.plan.snapshot));
  const Path commands = scratch.path() / "commands";
  INVIVO_TRY(writeFile(
      commands,
      fmt::format(script, INVIVO_TRY(loadModules(
                              image, image.snapshots.at(setup.plan.snapshot),
                              scratch.path())))));

  // gdb hands on the descriptors that it was started with.
  const FileDescriptor requestFile(memfd_create("invivo-request", MFD_CLOEXEC));
  const FileDescriptor replyFile(memfd_create("invivo-reply", MFD_CLOEXEC));
  const FileDescriptor statusFile(memfd_create("invivo-status", MFD_CLOEXEC));
  if (!writeAll(requestFile.get(), worker::encode({setup, task})) ||
      ftruncate(statusFile.get(), sizeof(worker::Status)) != 0)
    return fileError("start", "gdb", errno);
  streams.insert({{worker::RequestFile, requestFile.get()},
                  {worker::ReplyPipe, replyFile.get()},
                  {worker::StatusFile, statusFile.get()}});
  Subprocess gdb = INVIVO_TRY(Subprocess::start(
      {.command = {"gdb", "--quiet", "--command", commands, workerPath()},
       .descriptors = streams}));
  gdb.wait();
  lseek(replyFile.get(), 0, SEEK_SET);
  std::string replies = INVIVO_TRY(readAll(replyFile.get(), "reply", megabyte));
  if (const auto message = worker::takeMessage(replies);
      message && std::holds_alternative<Error>(*message))
    return tl::unexpected(std::get<Error>(*message));
  return {};
}

} // namespace invivo
