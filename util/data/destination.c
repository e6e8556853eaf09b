#include "util/data/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/base/file.h"

bool destination_is_stdout(const char *path)
{
	struct stat status;

	if (path)
		return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
	return !fstat(STDOUT_FILENO, &status) && S_ISFIFO(status.st_mode);
}

/* Devices, FIFOs and names for descriptors are written to, never replaced. */
static bool is_written_in_place(const char *path)
{
	struct stat status;

	return text_after(path, "/dev/std") || text_after(path, "/dev/fd/") ||
	       text_after(path, "/proc/") || (!stat(path, &status) && !S_ISREG(status.st_mode));
}

struct error *destination_open(struct destination *destination, const char *path)
{
	if (destination_is_stdout(path))
		path = "-";
	else if (!path)
		path = "perf.data";
	*destination = (struct destination){ .fd = -1, .is_pipe = true, .path = xstrdup(path) };

	if (!strcmp(path, "-")) {
		if (isatty(STDOUT_FILENO))
			return error_new("stdout is a terminal; send '-o -' to a pipe or a file");
		destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (is_written_in_place(path)) {
		destination->fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
	} else {
		AUTO_FREE char *passing = xasprintf("%s.XXXXXX", path);

		destination->is_pipe = false;
		destination->fd = mkostemp(passing, O_CLOEXEC);
		if (destination->fd >= 0)
			destination->passing_path = TAKE(passing);
	}
	return destination->fd < 0 ? error_errno(errno, "cannot create '%s'", path) : NULL;
}

struct error *destination_commit(struct destination *destination)
{
	AUTO_FREE char *old = xasprintf("%s.old", destination->path);
	struct stat status;

	if (!destination->passing_path)
		return NULL;
	if (!lstat(destination->path, &status) && status.st_size && rename(destination->path, old))
		return error_errno(errno, "cannot keep the previous recording as '%s'", old);
	return destination_replace(destination);
}

struct error *destination_replace(struct destination *destination)
{
	if (!destination->passing_path)
		return NULL;
	if (rename(destination->passing_path, destination->path))
		return error_errno(errno, "cannot create '%s'", destination->path);
	free(TAKE(destination->passing_path));
	return NULL;
}

struct error *destination_spare(const struct destination *destination, const char *input)
{
	struct stat read, written;

	if (stat(input ? input : "perf.data", &read) || stat(destination->path, &written) ||
	    read.st_dev != written.st_dev || read.st_ino != written.st_ino)
		return NULL;
	return error_usage("'%s' is the recording itself", destination->path);
}

void destination_release(struct destination *destination)
{
	if (destination->passing_path)
		unlink(destination->passing_path);
	close_at(&destination->fd);
	free(TAKE(destination->passing_path));
	free(TAKE(destination->path));
}
