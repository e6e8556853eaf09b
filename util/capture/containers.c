#include "util/capture/containers.h"

#include <fcntl.h>

#include "util/symbol/object-files.h"

#define LARGEST_MAP (1 << 30)

static bool differs_from_ours(s32 pid, const char *what)
{
	AUTO_FREE char *their_path = xasprintf("/proc/%d/%s", pid, what);
	AUTO_FREE char *our_path = xasprintf("/proc/self/%s", what);
	struct stat theirs, ours;

	return !stat(their_path, &theirs) && !stat(our_path, &ours) &&
	       (theirs.st_ino != ours.st_ino || theirs.st_dev != ours.st_dev);
}

static bool is_contained(s32 pid)
{
	return differs_from_ours(pid, "ns/mnt") || differs_from_ours(pid, "ns/pid") ||
	       differs_from_ours(pid, "root");
}

int container_open_debug_file(s32 pid, int binary, const char *path)
{
	AUTO(object_files_release) struct object_files files = { 0 };
	AUTO_FREE char *root = xasprintf("/proc/%d/root", pid);
	struct stat status;
	int fd = -1;

	if (!is_contained(pid) || !succeeded(elf_file_read(binary, path, &files.binary)))
		return -1;
	object_files_find_debug(&files, &(struct search_places){ .root = root }, path);
	return files.debug && succeeded(file_open_regular(files.debug->path, &fd, &status)) ? fd
											    : -1;
}

/* NSpid lists a process's pids from the outermost namespace inwards. */
static s32 inner_pid_of(s32 pid)
{
	AUTO_FREE char *status = file_read_value("/proc/%d/status", pid);
	char *line = status ? strstr(status, "\nNSpid:\t") : NULL;
	s64 inner;

	if (!line)
		return pid;
	*strchrnul(line + 1, '\n') = '\0';
	return succeeded(parse_s64(strrchr(line, '\t') + 1, &inner)) ? (s32)inner : pid;
}

bool contained_jits_add(struct contained_jits *jits, s32 pid)
{
	if (id_set_contains(&jits->seen, pid))
		return false;
	id_set_add(&jits->seen, pid);

	AUTO_FREE char *process = xasprintf("/proc/%d", pid);
	AUTO_FREE char *tmp = xasprintf("%s/root/tmp", process);
	struct stat status;

	if (!is_contained(pid) || stat(process, &status))
		return false;

	/* A link would lead out of the container, since our root is where it starts from. */
	struct contained_jit jit = { pid, inner_pid_of(pid), status.st_uid,
				     open(tmp, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) };

	if (jit.folder >= 0)
		vector_push(&jits->processes, jit);
	return jit.folder >= 0;
}

int contained_jit_open_map(const struct contained_jit *jit)
{
	AUTO_FREE char *name = xasprintf("perf-%d.map", jit->inner_pid);
	AUTO_CLOSE int place = openat(jit->folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", place);
	struct stat status;

	if (place < 0 || fstat(place, &status) || !S_ISREG(status.st_mode) ||
	    (status.st_uid && status.st_uid != jit->owner) || status.st_size > LARGEST_MAP)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

void contained_jits_release(struct contained_jits *jits)
{
	vector_for_each (jit, &jits->processes)
		close_at(&jit->folder);
	vector_release(&jits->processes);
	id_set_release(&jits->seen);
}
