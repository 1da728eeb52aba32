int widthAt(int level);
int trustedWidthAt(int level);

int main(void) { return widthAt(1) - trustedWidthAt(1); }
