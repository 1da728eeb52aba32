const char *firstName(void);
const void *entryOf(const char *name);
int valueOf(const void *entry);

int main(void) { return valueOf(entryOf(firstName())) < 0; }
