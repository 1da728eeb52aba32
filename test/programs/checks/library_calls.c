/* Each function gives the C library a block that is too small by PLANTED units.
 * An input's first byte chooses one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(*-reserved-*) */
#endif

#include "program.h"

#include <arpa/inet.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

size_t strlcpy(char *to, const char *from, size_t capacity);
size_t strlcat(char *to, const char *from, size_t capacity);

static void *block;
static volatile size_t plenty = 64;

static void *room(size_t count, size_t unit) {
  return block = calloc(count - PLANTED, unit);
}
static char *unterminated(const char *text) {
  const size_t size = strlen(text) + 1;
  return memcpy(room(size, 1), text, size - PLANTED);
}

#define CASE(name, call)                                                       \
  static __attribute__((noinline)) long name(void) { return (long)(call); }

CASE(byMbstowcs, mbstowcs(room(5, sizeof(wchar_t)), "four", plenty))
CASE(byMbsrtowcs,
     mbsrtowcs(room(5, sizeof(wchar_t)), &(const char *){"four"}, plenty, NULL))
CASE(byWcstombs, wcstombs(room(5, 1), L"four", plenty))
CASE(byWcsrtombs,
     wcsrtombs(room(5, 1), &(const wchar_t *){L"four"}, plenty, NULL))
CASE(byWcrtomb, wcrtomb(room(1, 1), L'a', NULL))
CASE(byStrlcpy, strlcpy(room(5, 1), "four", plenty))
CASE(byStrlcat, strlcat(strcpy(room(7, 1), "ab"), "four", plenty))
CASE(byStrxfrm, strxfrm(room(5, 1), "four", plenty))
CASE(byStrtold, strtold(unterminated("12"), NULL))
CASE(byInetNtop,
     inet_ntop(AF_INET, "\1\2\3\4", room(8, 1), (socklen_t)plenty) != NULL)
CASE(byInetPton, inet_pton(AF_INET, "1.2.3.4", room(4, 1)))
CASE(byGmtime, gmtime_r(&(time_t){0}, room(sizeof(struct tm), 1)) != NULL)
CASE(byStrptime, strptime(unterminated("1"), "%d", &(struct tm){0}) != NULL)
CASE(byRealpath, realpath("/tmp", room(5, 1)) != NULL)
CASE(byFrexp, frexp((double)plenty, room(sizeof(int), 1)) * 2)
CASE(byStat, stat("/", room(sizeof(struct stat), 1)))
CASE(byAccess, access(unterminated("/"), F_OK))

static __attribute__((noinline)) long byIconv(void) {
  iconv_t state = iconv_open("UTF-8", "ASCII");
  char *from = "four";
  char *to = room(4, 1);
  iconv(state, &from, &(size_t){4}, &to, &(size_t){plenty});
  return iconv_close(state);
}

int target(const char *data, size_t size) {
  static long (*const cases[])(void) = {
      byMbstowcs, byMbsrtowcs, byWcstombs, byWcsrtombs, byWcrtomb,  byStrlcpy,
      byStrlcat,  byStrxfrm,   byStrtold,  byInetNtop,  byInetPton, byGmtime,
      byStrptime, byRealpath,  byFrexp,    byStat,      byAccess,   byIconv};
  const size_t choice = size > 0 ? (size_t)data[0] - 'A' : size - 1;
  const long result =
      choice < sizeof cases / sizeof *cases ? cases[choice]() : 0;
  free(block);
  return (int)result;
}
