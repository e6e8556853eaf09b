#include "util/symbol/packages.h"

#include "util/base/file.h"

#define DPKG_LISTS "/var/lib/dpkg/info"

static bool lists_file(const char *list, const char *path)
{
	AUTO_FREE char *list_path = xasprintf(DPKG_LISTS "/%s", list);
	AUTO_FREE char *line = xasprintf("\n%s\n", path);
	/* A package may still list under /lib or /bin what is now under /usr. */
	AUTO_FREE char *old_line = xasprintf("\n%s\n", path + strlen("/usr"));
	AUTO_FREE char *files = NULL;

	return succeeded(file_read_all(list_path, &files, NULL)) &&
	       (strstr(files, line) || strstr(files, old_line));
}

/* "NAME.list" or "NAME:ARCH.list" */
static char *debug_package_of(const char *list)
{
	int length = MIN(strcspn(list, ":"), strlen(list) - strlen(".list"));
	AUTO_FREE char *package = xstrndup(list, length);

	if (!strcmp(package, "libc6"))
		return xstrdup("libc6-dbg");
	/* Python's one debug package serves all of its binary ones. */
	if (text_after(package, "python3."))
		return xasprintf("%.*s-dbg", (int)strcspn(package, "-"), package);
	return xasprintf("%s-dbgsym", package);
}

char *debug_package_for(const char *path)
{
	AUTO(string_list_release) struct string_list names = { 0 };

	if (!text_after(path, "/usr/") || !succeeded(directory_list(DPKG_LISTS, &names)))
		return NULL;
	vector_for_each (name, &names)
		if (text_ends_with(*name, ".list") && lists_file(*name, path))
			return debug_package_of(*name);
	return NULL;
}
