#include "tools/commands/wrapper/wrapper.h"

int main(int count, char **arguments) {
  return invivo::runCompiler(true, count, arguments);
}
