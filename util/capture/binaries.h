/*
 * The binaries that recorded processes map. Each is opened and identified while it is still there
 * to be seen, and at the end those that matter are kept in the build-id store.
 */
#pragma once

#include "util/capture/containers.h"
#include "util/machine/machine.h"

/* Start it with `features`, to which it adds each binary's build-id. */
struct binaries {
	struct features *features;
	struct held_files held;
	struct contained_jits jits;
	/* The files that we had to look into, and their build-ids. */
	struct intern_table files;
	VECTOR(struct build_id) file_ids;
	struct string_pool listed;
	/* That of 32-bit processes, once one has been seen. */
	struct build_id compatibility_vdso;
};

/* The kernel sends no mapping's id for this one, so readers need it before any record. */
void binaries_add_vdso(struct binaries *binaries);
/* Takes in an MMAP2 record. If that has no build-id and its file does, writes it into `bytes`. */
void binaries_take(struct binaries *binaries, const struct record *record, u8 *bytes);
/* Holds and lists the JIT maps of contained processes. Call it when they are complete. */
void binaries_add_jit_maps(struct binaries *binaries);

struct keeping {
	const char *store;
	/* Not every address of the samples was resolved, so any binary may be needed. */
	bool everything;
	bool kernel_has_names;
};

/* Keeps the binaries that the machine's frames lie in. Stops at the first failure. */
struct error *binaries_keep(const struct binaries *binaries, struct machine *machine,
			    const struct keeping *how) MUST_CHECK;
void binaries_release(struct binaries *binaries);

/* Opens the very file of a mapping, whatever its process's root; or gives -1. */
int mapping_open(const struct mmap_record *mapping);
