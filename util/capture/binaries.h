/* The binaries that recorded processes map, identified while they are still there to be seen. */
#pragma once

#include "util/base/intern.h"
#include "util/data/features.h"

/* Start it with `features`, to which it adds each binary's build-id. */
struct binaries {
	struct features *features;
	/* The files that we had to look into, and their build-ids. */
	struct intern_table files;
	VECTOR(struct build_id) file_ids;
	struct string_pool listed;
};

/* The kernel sends no mapping's id for this one, so readers need it before any record. */
void binaries_add_vdso(struct binaries *binaries);
/* Takes in an MMAP2 record. If that has no build-id and its file does, writes it into `bytes`. */
void binaries_take(struct binaries *binaries, const struct record *record, u8 *bytes);
void binaries_release(struct binaries *binaries);

/* Opens the very file of a mapping, whatever its process's root; or gives -1. */
int mapping_open(const struct mmap_record *mapping);
