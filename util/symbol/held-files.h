/*
 * The files that a recorder keeps open, so that it can read them whatever becomes of their paths.
 * A zeroed set is empty. It owns the descriptors.
 */
#pragma once

#include "util/base/build-id.h"
#include "util/base/file.h"
#include "util/base/intern.h"

struct held_file {
	/* As its process knew it. */
	char *path;
	struct build_id build_id;
	/* Each may be -1. The debug file is held only if it lies in a container. */
	int fd;
	int debug_fd;
};

struct held_files {
	/* A file's index is the id of its key. */
	struct intern_table keys;
	VECTOR(struct held_file) files;
	size_t descriptors;
	/* Small files are held as copies in memory. */
	u64 bytes_copied;
};

/*
 * A file is known by its build-id, or without one by the device and inode in `status`, which
 * may otherwise be NULL. The result
 * is valid until the next addition. The finders accept NULL for `held`, and give NULL for none.
 */
const struct held_file *held_files_find(const struct held_files *held, const struct build_id *id,
					const struct stat *status);
const struct held_file *held_files_find_path(const struct held_files *held, const char *path);
/* Takes over the descriptors and copies the path, of a file that is not in the set. */
void held_files_add(struct held_files *held, struct held_file file, const struct stat *status);
/* Whether it has its share of this process's descriptors. It then closes those that it is given. */
bool held_files_are_full(const struct held_files *held);
void held_files_release(struct held_files *held);
