/* A library with every kind of PLT stub. It needs no C library, so it builds for any machine. */
int imported_first(int value);
int imported_second(int value);
int imported_by_address(int value);
int exported(int value);
void *address_of_import(void);

static int chosen(int value)
{
	return value * 3;
}

static __typeof__(chosen) *choose(void)
{
	return chosen;
}

__attribute__((visibility("hidden"), ifunc("choose"))) int indirect(int value);

static __attribute__((noinline)) int internal(int value)
{
	return imported_first(value) + imported_second(value) + imported_by_address(value);
}

void *address_of_import(void)
{
	return (void *)imported_by_address;
}

int exported(int value)
{
	return internal(value) + indirect(value) + 1;
}
