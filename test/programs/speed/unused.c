int unused(int number) { return number + 1; }
