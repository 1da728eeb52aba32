int flavour(void) { return 2; }
char label[16] = "the program";
