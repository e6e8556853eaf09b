#include "util/base/library.h"

#include <dlfcn.h>

struct error *library_load(const char *file, const char *const *names, void *pointers)
{
	void *library = dlopen(file, RTLD_LAZY);

	for (size_t i = 0; library; i++) {
		if (!names[i])
			return NULL;

		void *function = dlsym(library, names[i]);

		if (!function)
			break;
		memcpy((void **)pointers + i, &function, sizeof(function));
	}
	return error_new("%s; install the package that has %s", dlerror(), file);
}
