/* No code here uses these. */
const char *const colours[] = {"red", "green"};
const int widths[] = {1, 2};
