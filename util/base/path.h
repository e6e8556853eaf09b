/*
 * Paths through folders that others can write in. Root follows a link of another user only to
 * what belongs to that user, so a planted link gains its owner nothing. A path is walked one step
 * at a time, through descriptors, and cannot be changed between the check and the use.
 *
 * The errors give the cause alone, for the caller to wrap.
 */
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/error.h"

/* The last step of a path, for the *at() calls. It need not exist. A zeroed one is empty. */
struct path_end {
	int folder;
	char *name;
	/* A link in /proc, which leads to an open file and not to a path. */
	bool is_magic;
};

/* A last step that is a link stays the link. Release the end either way, here and below. */
struct error *path_locate(const char *path, struct path_end *end) MUST_CHECK;
/* A last step that is a link is followed. */
struct error *path_follow(const char *path, struct path_end *end) MUST_CHECK;
void path_end_release(struct path_end *end);

/* As open() and stat(), for what path_follow() found. The descriptor closes on exec. */
int path_end_open(const struct path_end *end, int flags, mode_t mode);
int path_end_stat(const struct path_end *end, struct stat *status);

/* path_follow() and path_end_open() in one. */
struct error *path_open(const char *path, int flags, mode_t mode, int *fd) MUST_CHECK;
/* As file_open_regular(), with its whole messages, for a file that only `force` makes another's. */
struct error *path_open_owned(const char *path, bool force, int *fd, struct stat *status)
	MUST_CHECK;
