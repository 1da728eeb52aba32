int scale(int number);

int base;
int bonus = 1000;

int weigh(const char *data) { return scale(data[0]) + bonus; }
