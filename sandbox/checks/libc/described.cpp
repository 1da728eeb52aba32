// The C library functions whose accesses can be described by their arguments
// and their result. Inputs are checked before the call, and outputs after it.
#include "sandbox/checks/libc/checks.h"

#include <glob.h>
#include <grp.h>
#include <netdb.h>
#include <pthread.h>
#include <pwd.h>
#include <regex.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <termios.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <cwchar>

namespace invivo::sandbox {
namespace {

using Words = std::array<long, 6>;

/// As the registers hold it: a function uses one of the two, or neither.
struct Returned {
  long word;
  double real;
};

/// A null pointer is never followed, as many of these functions allow one.
struct Use {
  enum class Kind : std::uint8_t {
    Text,
    WideText,
    /// So many bytes, times the argument `count` if there is one.
    In,
    Out,
    /// A string that it has written, if the result is not 0.
    TextOut,
    /// Likewise, if that is 0, or is the pointer itself.
    MessageOut,
    /// As many units as the result says, and a terminator if `count` has room.
    ResultOut,
    /// Likewise, where the result counts the terminator.
    SizeOut,
    /// As Text, through a pointer, and no longer than `count` says.
    TextAt,
    WideTextAt,
  };
  static constexpr int none = -1;

  Kind kind;
  int pointer;
  size_t size = 1;
  int count = none;
};
using enum Use::Kind;

constexpr size_t wide = sizeof(wchar_t);

constexpr Use text(int pointer) { return {Text, pointer}; }
constexpr Use wideText(int pointer) { return {WideText, pointer}; }
template <class T> constexpr Use in(int pointer, int count = Use::none) {
  return {In, pointer, sizeof(T), count};
}
template <class T> constexpr Use out(int pointer, int count = Use::none) {
  return {Out, pointer, sizeof(T), count};
}
constexpr Use textOut(int pointer) { return {TextOut, pointer}; }

size_t countOf(const Use &use, const Words &words, size_t otherwise) {
  return use.count == Use::none ? otherwise : words[use.count];
}

void checkInput(const Use &use, const Words &words, const char *function) {
  const Address start = words[use.pointer];
  if (start == 0)
    return;
  const Address inner = use.kind == TextAt || use.kind == WideTextAt
                            ? *pointerAt<Address>(start)
                            : start;
  const size_t limit = countOf(use, words, SIZE_MAX);
  if (use.kind == Text || use.kind == TextAt)
    readsString(pointerAt<char>(inner), function, limit);
  else if (use.kind == WideText || use.kind == WideTextAt)
    readsString(pointerAt<wchar_t>(inner), function, limit);
  else if (use.kind == In || use.kind == Out)
    (use.kind == In ? reads : writes)(
        pointerAt(start), use.size * countOf(use, words, 1), function);
}

void checkOutput(const Use &use, const Words &words, long result,
                 const char *function) {
  const char *start = pointerAt<char>(words[use.pointer]);
  if (!start)
    return;
  if ((use.kind == TextOut && result != 0) ||
      (use.kind == MessageOut &&
       (static_cast<int>(result) == 0 || result == words[use.pointer])))
    writes(start, std::strlen(start) + 1, function);
  // Some return an int.
  if ((use.kind == ResultOut || use.kind == SizeOut) &&
      static_cast<int>(result) >= 0) {
    const size_t made = static_cast<std::uint32_t>(result);
    writes(start,
           use.size * std::min(made + (use.kind == ResultOut ? 1 : 0),
                               countOf(use, words, made)),
           function);
  }
}

template <Name Function, Use... Uses>
Returned checked(long first, long second, long third, long fourth, long fifth,
                 long sixth, double real, double otherReal) {
  const Words words = {first, second, third, fourth, fifth, sixth};
  (checkInput(Uses, words, Function.text), ...);
  const auto result = callGuest<Function, Returned>(
      first, second, third, fourth, fifth, sixth, real, otherReal);
  (checkOutput(Uses, words, result.word, Function.text), ...);
  return result;
}

template <Name Function, Use... Uses> Hook described() {
  return hook<Function>(checked<Function, Uses...>);
}

/// With its fortified form, whose bound the C library tests by itself.
#define FORTIFIED(name, ...)                                                   \
  described<name, __VA_ARGS__>(), described<"__" name "_chk", __VA_ARGS__>()

/// A conversion reads no more characters than it has room to write.
template <Name Function, class From, class To>
size_t convertText(To *to, const From *from, size_t room, size_t bound) {
  readsString(from, Function.text,
              !to                         ? SIZE_MAX
              : sizeof(From) < sizeof(To) ? room
                                          : room / MB_LEN_MAX);
  const auto made = callGuest<Function, size_t>(to, from, room, bound);
  if (to && made != SIZE_MAX)
    writes(to, std::min(made + 1, room) * sizeof(To), Function.text);
  return made;
}

size_t hookIconv(void *state, char **from, size_t *fromLeft, char **to,
                 size_t *toLeft) {
  if (from && *from && fromLeft)
    reads(*from, *fromLeft, "iconv");
  const char *start = to ? *to : nullptr;
  const auto result =
      callGuest<"iconv", size_t>(state, from, fromLeft, to, toLeft);
  if (start)
    writes(start, *to - start, "iconv");
  return result;
}

/// It reads no further than the character goes.
template <Name Function>
long decodeCharacter(wchar_t *to, const char *from, size_t size, void *state) {
  if (to)
    writes(to, wide, Function.text);
  const auto used = callGuest<Function, long>(to, from, size, state);
  constexpr int incomplete = -2;
  if (const auto count = static_cast<int>(used); from && size > 0)
    reads(from, count == incomplete ? size : std::max(count, 1), Function.text);
  return used;
}

const char *hookInetNtop(int family, const void *address, char *to,
                         socklen_t size) {
  reads(address, family == AF_INET6 ? 16 : 4, "inet_ntop");
  const auto *made =
      callGuest<"inet_ntop", const char *>(family, address, to, size);
  if (made)
    writes(made, std::strlen(made) + 1, "inet_ntop");
  return made;
}

int hookInetPton(int family, const char *from, void *address) {
  readsString(from, "inet_pton");
  const int result = callGuest<"inet_pton", int>(family, from, address);
  if (result == 1)
    writes(address, family == AF_INET6 ? 16 : 4, "inet_pton");
  return result;
}

void hookQsortWithContext(void *start, size_t count, size_t size, void *compare,
                          void *context) {
  if (count > 1)
    writes(start, count * size, "qsort_r");
  callGuest<"qsort_r", void>(start, count, size, compare, context);
}

/// With REG_STARTEND, the text needs no terminator.
int hookRegexec(const void *pattern, const char *subject, size_t count,
                regmatch_t *matches, int flags) {
  if (!(flags & REG_STARTEND))
    readsString(subject, "regexec");
  const int result =
      callGuest<"regexec", int>(pattern, subject, count, matches, flags);
  if (result == 0 && matches)
    writes(matches, count * sizeof *matches, "regexec");
  return result;
}

const std::array hooks = {
    // Wide and multibyte text.
    hook<"mbstowcs">(convertText<"mbstowcs", char, wchar_t>),
    hook<"__mbstowcs_chk">(convertText<"__mbstowcs_chk", char, wchar_t>),
    hook<"wcstombs">(convertText<"wcstombs", wchar_t, char>),
    hook<"__wcstombs_chk">(convertText<"__wcstombs_chk", wchar_t, char>),
    FORTIFIED("mbsrtowcs", Use{TextAt, 1, 1, 2}, Use{ResultOut, 0, wide, 2}),
    FORTIFIED("wcsrtombs", Use{ResultOut, 0, 1, 2}),
    FORTIFIED("mbsnrtowcs", Use{TextAt, 1, 1, 2}, Use{ResultOut, 0, wide}),
    FORTIFIED("wcsnrtombs", Use{WideTextAt, 1, 1, 2}, Use{ResultOut, 0}),
    FORTIFIED("wcrtomb", Use{ResultOut, 0}),
    FORTIFIED("wctomb", Use{ResultOut, 0}),
    hook<"mbrtowc">(decodeCharacter<"mbrtowc">),
    hook<"mbtowc">(decodeCharacter<"mbtowc">),
    hook<"iconv">(hookIconv),
    described<"iconv_open", text(0), text(1)>(),
    described<"strxfrm", text(1), Use{ResultOut, 0, 1, 2}>(),
    described<"strxfrm_l", text(1), Use{ResultOut, 0, 1, 2}>(),
    described<"wcsxfrm", wideText(1), Use{ResultOut, 0, wide, 2}>(),
    described<"wcsxfrm_l", wideText(1), Use{ResultOut, 0, wide, 2}>(),
    described<"wcsdup", wideText(0)>(),
    described<"wcscoll", wideText(0), wideText(1)>(),
    described<"wcsrchr", wideText(0)>(),
    described<"strcoll", text(0), text(1)>(),
    described<"strverscmp", text(0), text(1)>(),

    // Streams and files. The guest's kernel checks the paths that reach it.
    described<"puts", text(0)>(),
    described<"fputs", text(0)>(),
    described<"fputs_unlocked", text(0)>(),
    described<"perror", text(0)>(),
    described<"fopen", text(0), text(1)>(),
    described<"fopen64", text(0), text(1)>(),
    described<"freopen", text(0), text(1)>(),
    described<"freopen64", text(0), text(1)>(),
    described<"fdopen", text(1)>(),
    described<"popen", text(0), text(1)>(),
    described<"fmemopen", in<char>(0, 1), text(2)>(),
    described<"open_memstream", out<char *>(0), out<size_t>(1)>(),
    described<"open_wmemstream", out<char *>(0), out<size_t>(1)>(),
    described<"setvbuf", out<char>(1, 3)>(),
    described<"setbuffer", out<char>(1, 2)>(),
    described<"setbuf", Use{Out, 1, BUFSIZ}>(),
    FORTIFIED("realpath", text(0), textOut(1)),
    described<"canonicalize_file_name", text(0)>(),
    described<"tmpnam", textOut(0)>(),
    described<"tmpnam_r", textOut(0)>(),
    described<"tempnam", text(0), text(1)>(),
    described<"ctermid", textOut(0)>(),
    FORTIFIED("ttyname_r", Use{MessageOut, 1}),
    FORTIFIED("ptsname_r", Use{MessageOut, 1}),
    FORTIFIED("confstr", Use{SizeOut, 1, 1, 2}),
    described<"statvfs", out<struct statvfs>(1)>(),
    described<"statvfs64", out<struct statvfs>(1)>(),
    described<"fstatvfs", out<struct statvfs>(1)>(),
    described<"fstatvfs64", out<struct statvfs>(1)>(),
    described<"tcgetattr", out<termios>(1)>(),
    described<"glob", text(0), out<glob_t>(3)>(),
    described<"glob64", text(0), out<glob_t>(3)>(),
    described<"wordexp", text(0)>(),
    described<"fnmatch", text(0), text(1)>(),

    // Time.
    described<"localtime", in<time_t>(0)>(),
    described<"gmtime", in<time_t>(0)>(),
    described<"ctime", in<time_t>(0)>(),
    described<"asctime", in<tm>(0)>(),
    described<"localtime_r", in<time_t>(0), out<tm>(1)>(),
    described<"gmtime_r", in<time_t>(0), out<tm>(1)>(),
    described<"ctime_r", in<time_t>(0), textOut(1)>(),
    described<"asctime_r", in<tm>(0), textOut(1)>(),
    described<"mktime", out<tm>(0)>(),
    described<"timegm", out<tm>(0)>(),
    described<"strptime", text(0), text(1), out<tm>(2)>(),

    // Numbers.
    described<"frexp", out<int>(0)>(),
    described<"frexpf", out<int>(0)>(),
    described<"modf", out<double>(0)>(),
    described<"modff", out<float>(0)>(),
    described<"remquo", out<int>(0)>(),
    described<"remquof", out<int>(0)>(),
    described<"sincos", out<double>(0), out<double>(1)>(),
    described<"sincosf", out<float>(0), out<float>(1)>(),
    described<"lgamma_r", out<int>(0)>(),
    described<"lgammaf_r", out<int>(0)>(),
    described<"rand_r", out<unsigned>(0)>(),
    described<"random_r", out<std::int32_t>(1)>(),
    described<"drand48_r", out<double>(1)>(),
    described<"lrand48_r", out<long>(1)>(),
    hook<"qsort_r">(hookQsortWithContext),

    // Names and addresses.
    hook<"inet_ntop">(hookInetNtop),
    hook<"inet_pton">(hookInetPton),
    described<"inet_aton", text(0), out<std::uint32_t>(1)>(),
    described<"inet_addr", text(0)>(),
    described<"ether_aton", text(0)>(),
    described<"ether_aton_r", text(0), Use{Out, 1, 6}>(),
    described<"ether_ntoa", Use{In, 0, 6}>(),
    described<"ether_ntoa_r", Use{In, 0, 6}, textOut(1)>(),
    described<"if_nametoindex", text(0)>(),
    described<"if_indextoname", textOut(1)>(),
    described<"getaddrinfo", text(0), text(1), in<addrinfo>(2)>(),
    described<"gethostbyname", text(0)>(),
    described<"gethostbyname2", text(0)>(),
    described<"gethostbyname_r", text(0), out<hostent>(1), out<char>(2, 3)>(),
    described<"getprotobyname", text(0)>(),
    described<"getservbyname", text(0), text(1)>(),
    described<"getpwnam", text(0)>(),
    described<"getgrnam", text(0)>(),
    described<"getpwnam_r", text(0), out<passwd>(1), out<char>(2, 3)>(),
    described<"getpwuid_r", out<passwd>(1), out<char>(2, 3)>(),
    described<"getgrnam_r", text(0), out<group>(1), out<char>(2, 3)>(),
    described<"getgrgid_r", out<group>(1), out<char>(2, 3)>(),

    // The rest.
    described<"getenv", text(0)>(),
    described<"setenv", text(0), text(1)>(),
    described<"setlocale", text(1)>(),
    described<"textdomain", text(0)>(),
    described<"strerror_r", Use{MessageOut, 1}>(),
    described<"__xpg_strerror_r", Use{MessageOut, 1}>(),
    described<"regcomp", text(1)>(),
    hook<"regexec">(hookRegexec),
    described<"regerror", Use{SizeOut, 2, 1, 3}>(),
    described<"crypt", text(0), text(1)>(),
    described<"sigemptyset", out<sigset_t>(0)>(),
    described<"sigfillset", out<sigset_t>(0)>(),
    described<"sigaction", in<struct sigaction>(1), out<struct sigaction>(2)>(),
    described<"pthread_join", out<void *>(1)>(),
    described<"pthread_setname_np", text(1)>(),
};

} // namespace

std::span<const Hook> describedHooks() { return hooks; }

} // namespace invivo::sandbox
