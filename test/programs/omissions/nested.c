/* Its parser calls itself. It reads each file that it is given. */
#include <stdio.h>

int parseGroup(FILE *in) {
  int sum = 0;
  for (int letter = getc(in); letter != EOF && letter != '}'; letter = getc(in))
    sum += letter == '{' ? parseGroup(in) : 1;
  return sum;
}

int main(int count, char **arguments) {
  for (int i = 1; i < count; ++i) {
    FILE *in = fopen(arguments[i], "r");
    parseGroup(in);
    fclose(in);
  }
  return 0;
}
