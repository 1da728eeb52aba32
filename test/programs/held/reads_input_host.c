int countWords(void);

int main(void) { return countWords() - 1; }
