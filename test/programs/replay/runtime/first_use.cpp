// Runtimes that look at the machine, or ask the processor, when they are used.
#include "program.h"

#include <iconv.h>

#include <cstdio>
#include <locale>
#include <random>
#include <thread>

int target(const char *data, size_t size) {
  std::random_device device;
  volatile int ones = 0;
  for (int i = 0; i < 64; ++i)
    if (device() % 2 == 1)
      ones = ones + 1;
  iconv_close(iconv_open("UTF-8", "ISO-8859-2"));
  std::printf("%d %u\n", std::isalpha('a', std::locale("C.UTF-8")),
              std::thread::hardware_concurrency());
  return isTriggered(data, size);
}
