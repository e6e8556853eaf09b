/* Reaches the files of a process that has a root, mounts or pids of its own. */
#pragma once

#include "util/base/id-set.h"
#include "util/symbol/held-files.h"

/* The debug file that the process's own root has for `binary`; -1 if none, or not contained. */
int container_open_debug_file(s32 pid, int binary, const char *path);

struct contained_jit {
	s32 pid;
	/* What the process takes its pid to be. */
	s32 inner_pid;
	uid_t owner;
	/* Its /tmp, which this keeps in being after the container has gone. */
	int folder;
};

/* Contained processes that have compiled code. A zeroed set is empty. */
struct contained_jits {
	struct id_set seen;
	VECTOR(struct contained_jit) processes;
};

/* Passes over a process that is not contained, or is known. True if it took a descriptor. */
bool contained_jits_add(struct contained_jits *jits, s32 pid);
/* The process's map, or -1. */
int contained_jit_open_map(const struct contained_jit *jit);
void contained_jits_release(struct contained_jits *jits);
