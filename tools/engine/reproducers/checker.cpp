#include "tools/engine/reproducers/checker.h"

#include "typesys/support/text.h"

namespace invivo::reproduce {
namespace {

/// No sanitizer checks a copy against a member, but the compiler knows its
/// size.
constexpr const char *memberChecks = R"sh(cat >"$work/members.h" <<'END'
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __cplusplus
#include <cstdio>
#include <cstring>
#endif
#define MEMBER_ROOM(pointer) __builtin_dynamic_object_size(pointer, 1), __func__
static __inline__ size_t memberFit(size_t room, const char *function, size_t size) {
  if (size > room && __builtin_strcmp(function, FAULTY_FUNCTION) == 0) {
    fprintf(stderr, "intra-object-overflow: %zu bytes in a member of %zu\n", size, room);
    __sanitizer_print_stack_trace();
    _exit(86);
  }
  return size;
}
static __inline__ char *memberText(size_t room, const char *function, char *to) {
  memberFit(room, function, strlen(to) + 1);
  return to;
}
static __inline__ long memberCount(size_t room, const char *function, size_t unit, int more, long count) {
  memberFit(room, function, count > 0 ? count * unit + more : 0);
  return count;
}
#ifdef __cplusplus
namespace std { using ::memberText; using ::memberCount; }
#endif
#define MEMBER_SIZE(to, from, size) memberFit(MEMBER_ROOM(to), memberFit(MEMBER_ROOM(from), size))
#define memcpy(to, from, ...) memcpy(to, from, MEMBER_SIZE(to, from, (__VA_ARGS__)))
#define memmove(to, from, ...) memmove(to, from, MEMBER_SIZE(to, from, (__VA_ARGS__)))
#define memset(to, byte, ...) memset(to, byte, memberFit(MEMBER_ROOM(to), (__VA_ARGS__)))
#define strncpy(to, from, ...) strncpy(to, from, memberFit(MEMBER_ROOM(to), (__VA_ARGS__)))
#define snprintf(to, size, ...) snprintf(to, memberFit(MEMBER_ROOM(to), size), __VA_ARGS__)
#define strcpy(to, ...) memberText(MEMBER_ROOM(to), strcpy(to, __VA_ARGS__))
#define strcat(to, ...) memberText(MEMBER_ROOM(to), strcat(to, __VA_ARGS__))
#define strncat(to, ...) memberText(MEMBER_ROOM(to), strncat(to, __VA_ARGS__))
#define vsnprintf(to, size, ...) vsnprintf(to, memberFit(MEMBER_ROOM(to), size), __VA_ARGS__)
#define vsprintf(to, ...) memberCount(MEMBER_ROOM(to), 1, 1, vsprintf(to, __VA_ARGS__))
#define mempcpy(to, from, ...) mempcpy(to, from, memberFit(MEMBER_ROOM(to), (__VA_ARGS__)))
#define stpcpy(to, ...) strchr(strcpy(to, __VA_ARGS__), 0)
#ifndef __cplusplus
#define read(file, to, ...) read(file, to, memberFit(MEMBER_ROOM(to), (__VA_ARGS__)))
#define pread(file, to, size, ...) pread(file, to, memberFit(MEMBER_ROOM(to), size), __VA_ARGS__)
#endif
#define sprintf(to, ...) memberCount(MEMBER_ROOM(to), 1, 1, sprintf(to, __VA_ARGS__))
#define fread(to, unit, ...) memberCount(MEMBER_ROOM(to), unit, 0, fread(to, unit, __VA_ARGS__))
END
)sh";

/// AddressSanitizer only guards the end of each variable, so each section gets
/// a first one.
constexpr const char *firstVariables = R"sh(cat >"$work/first.h" <<'END'
#define FIRST_VARIABLE __attribute__((used, retain)) static
FIRST_VARIABLE char firstOfZeros[1] = {0}, firstOfData[1] = {1};
FIRST_VARIABLE const char firstConstant[1] = {1};
FIRST_VARIABLE const char *const firstPointer[1] = {firstConstant};
END
)sh";

/// AddressSanitizer bounds one block, and the pages that are touched, but not
/// the sum of the blocks.
constexpr const char *boundOnBlocks =
    R"sh("$clang" -c -xc - -o "$work/bound.o" <<'END' || exit 2
#include <sanitizer/allocator_interface.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <unistd.h>
void __sanitizer_malloc_hook(const volatile void *block, size_t size) {{
  static int isOver;
  if (size < 4096 || __sanitizer_get_current_allocated_bytes() <= {0}ULL << 20 || isOver++)
    return;
  fputs("ERROR: out-of-memory: more than {0} MB are allocated\n", stderr);
  __sanitizer_print_stack_trace();
  _exit(86);
}}
END
)sh";

/// As __func__ has it.
std::string plainName(const Finding &finding) {
  std::string name;
  int depth = 0;
  for (const char letter : finding.function) {
    depth += letter == '(' || letter == '<' ? 1 : 0;
    if (depth == 0)
      name += letter;
    depth -= depth > 0 && (letter == ')' || letter == '>') ? 1 : 0;
  }
  name.erase(0, name.find_last_of(':') + 1);
  return name.substr(0, name.find(' '));
}

std::string settingsFor(const Finding &finding) {
  const std::string &kind = finding.kind;
  if (kind == "leak")
    return "detect_leaks=1";
  if (kind == "out-of-memory")
    return fmt::format(
        "detect_leaks=0:max_allocation_size_mb={0}:hard_rss_limit_mb={0}",
        finding.crash ? finding.crash->memoryMegabytes : 0);
  // With 2, the program's own handler cannot hide the signal.
  return std::string("detect_leaks=0:allocator_may_return_null=1:") +
         (kind == "abort" || kind == "uncaught-exception" ||
                  kind == "container-overflow"
              ? "handle_abort=2:handle_sigill=2:handle_sigtrap=2"
          : kind == "segv" || kind == "fpe" || kind == "stack-overflow"
              ? "handle_segv=2:handle_sigbus=2:handle_sigfpe=2"
              : "detect_stack_use_after_return=1");
}

void guardVariable(const Crash &crash, Checker &checker) {
  // Only the captured thread's are known by name.
  if (crash.objects.empty() ||
      crash.objects.front().kind == MemoryObject::Kind::ThreadLocal) {
    checker.flags += " -D__thread= -D_Thread_local= -Dthread_local=";
  } else if (crash.badAddress < crash.objects.front().range.begin) {
    checker.beforeBuild = firstVariables;
    checker.flags += " -include \"$work/first.h\"";
  }
}

Checker withAddressSanitizer(const Finding &finding) {
  const std::string &kind = finding.kind;
  Checker checker = {
      .flags = "-fsanitize=address",
      .beforeRun =
          "export ASAN_OPTIONS=exitcode=86:max_malloc_fill_size=1048576:" +
          settingsFor(finding) + '\n'};
  // libstdc++ only marks the spare room of its vectors. Its other containers
  // check an index on request, as those of libc++ do.
  if (kind == "container-overflow")
    checker.flags += " -D_GLIBCXX_SANITIZE_VECTOR -D_GLIBCXX_ASSERTIONS "
                     "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST";
  // Since version 15, libstdc++ would stop unoptimised code before the fault.
  else if (kind != "abort")
    checker.flags += " -D_GLIBCXX_NO_ASSERTIONS";
  if (kind == "global-buffer-overflow" && finding.crash)
    guardVariable(*finding.crash, checker);
  if (kind == "out-of-memory" && finding.crash)
    checker.beforeBuild =
        fmt::format(boundOnBlocks, finding.crash->memoryMegabytes);
  if (kind == "timeout" || kind == "deadlock") {
    // Unoptimised code takes longer.
    checker.launcher = fmt::format(
        "timeout {} ", finding.crash ? 4 * finding.crash->timeoutSeconds : 0);
    checker.test = "(($? == 124))";
  }
  return checker;
}

/// Other functions may have harmless ones, so the program goes on after each.
/// New blocks get the bytes that they have in the sandbox, as the fault may
/// come of those.
Checker withUndefinedSanitizer(const Finding &finding) {
  const std::string &kind = finding.kind;
  return {.flags = "-fsanitize=" +
                   (kind == "out-of-bounds-index"      ? "array-bounds"
                    : kind == "invalid-shift-exponent" ? "shift-exponent"
                                                       : kind),
          .beforeRun =
              "export UBSAN_OPTIONS=print_stacktrace=1:log_path=$work/report\n"
              "export "
              "GLIBC_TUNABLES=glibc.malloc.perturb=65:glibc.malloc.tcache_"
              "count=0\n",
          .test = fmt::format(
              "cat \"$work\"/report.* 2>/dev/null | tee \"$work/all\" >&2\n"
              "grep -A 1 -F 'runtime error' \"$work/all\" | grep -qwF -- {}",
              shellWord(plainName(finding)))};
}

/// MemorySanitizer takes all that other code writes for uninitialised, and
/// Valgrind does not look at results.
Checker forUninitialised(const Finding &finding, Parts parts) {
  using sandbox::Use;
  const auto use =
      static_cast<Use>(finding.crash ? finding.crash->operation : 0);
  if ((parts.hasCxx || parts.hasLibraryWithoutBitcode) && use != Use::Result)
    return {.flags = "-gdwarf-4",
            .beforeBuild = "command -v valgrind >/dev/null || { echo 'Install "
                           "valgrind.' >&2; exit 2; }\n",
            .launcher = "valgrind -q --error-exitcode=86 "
                        "--exit-on-first-error=yes --track-origins=yes "};
  const bool isPassed =
      use == Use::Result || use == Use::Argument || use == Use::Output;
  return {.flags =
              std::string("-fsanitize=memory -fsanitize-memory-track-origins") +
              (isPassed ? "" : " -fno-sanitize-memory-param-retval"),
          .beforeRun = "export MSAN_OPTIONS=exitcode=86:check_printf=1:"
                       "allocator_may_return_null=1\n"};
}

} // namespace

Checker chooseChecker(const Finding &finding, Parts parts) {
  if (finding.isUninitialised())
    return forUninitialised(finding, parts);
  if (finding.isUndefined() || finding.kind == "out-of-bounds-index")
    return withUndefinedSanitizer(finding);
  Checker checker = withAddressSanitizer(finding);
  if (finding.kind == "intra-object-overflow") {
    checker.beforeBuild = memberChecks;
    checker.flags +=
        " -D_GNU_SOURCE -include \"$work/members.h\" " +
        shellWord(fmt::format("-DFAULTY_FUNCTION=\"{}\"", plainName(finding)));
  }
  return checker;
}

} // namespace invivo::reproduce
