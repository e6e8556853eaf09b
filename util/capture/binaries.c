#include "util/capture/binaries.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "util/data/encode.h"
#include "util/symbol/elf-file.h"
#include "util/symbol/identify.h"
#include "util/symbol/jit-dump.h"
#include "util/symbol/store-files.h"

#define LARGEST_VDSO (1 << 20)

static bool is_mapped_file(int fd, const struct stat *status, const struct mmap_record *mapping)
{
	/* Devices are not compared: overlayfs and btrfs give a mapping another than stat() does. */
	if (!mapping->build_id.size)
		return status->st_ino == mapping->inode;

	struct build_id id = identify_file(fd);

	return build_id_equal(&id, &mapping->build_id);
}

int mapping_open(const struct mmap_record *mapping)
{
	AUTO_FREE char *in_root = xasprintf("/proc/%d/root%s", mapping->pid, mapping->path);
	/* These two also reach a file that has been deleted. The second takes privilege. */
	AUTO_FREE char *program = xasprintf("/proc/%d/exe", mapping->pid);
	AUTO_FREE char *as_mapped = xasprintf("/proc/%d/map_files/%llx-%llx", mapping->pid,
					      mapping->start, mapping->start + mapping->length);
	const char *paths[] = { in_root, program, as_mapped, mapping->path };
	struct stat status;
	int fd = -1;

	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(paths); i++)
		if (succeeded(file_open_regular(paths[i], &fd, &status)) &&
		    !is_mapped_file(fd, &status, mapping))
			close_at(&fd);
	return fd;
}

/* Opens the file of a mapping, holds it unless its like is held, and gives its build-id. */
static struct build_id hold(struct binaries *binaries, const struct mmap_record *mapping)
{
	struct stat identity = { .st_dev = makedev(mapping->major, mapping->minor),
				 .st_ino = mapping->inode };
	struct held_file file = { .path = (char *)mapping->path, .fd = mapping_open(mapping) };

	if (file.fd < 0)
		return file.build_id;
	file.build_id = identify_file(file.fd);
	if (held_files_find(&binaries->held, &file.build_id, &identity)) {
		close_at(&file.fd);
	} else {
		file.debug_fd = container_open_debug_file(mapping->pid, file.fd, mapping->path);
		held_files_add(&binaries->held, file, &identity);
	}
	return file.build_id;
}

static struct build_id identify(struct binaries *binaries, const struct mmap_record *mapping)
{
	u64 key[] = { mapping->major, mapping->minor, mapping->inode, mapping->inode_generation };
	u32 file = intern(&binaries->files, key, sizeof(key));

	if (file == binaries->file_ids.count)
		vector_push(&binaries->file_ids, hold(binaries, mapping));
	return binaries->file_ids.items[file];
}

static void list(struct binaries *binaries, const char *path, const struct build_id *id)
{
	AUTO_FREE char *entry = xasprintf("%s %s", build_id_format(id).text, path);
	size_t known = binaries->listed.strings.count;

	if (id->size && string_pool_intern(&binaries->listed, entry) == known)
		vector_push(&binaries->features->build_ids,
			    (struct build_id_record){ -1, PERF_RECORD_MISC_USER, *id,
						      features_keep(binaries->features, path) });
}

/* For what no mapping of a file stands for. Takes over `fd`. */
static void hold_and_list(struct binaries *binaries, const char *path, struct build_id id, int fd)
{
	if (!id.size || held_files_find(&binaries->held, &id, NULL))
		close_at(&fd);
	else
		held_files_add(&binaries->held, (struct held_file){ (char *)path, id, fd, -1 },
			       NULL);
	list(binaries, path, &id);
}

void binaries_add_vdso(struct binaries *binaries)
{
	hold_and_list(binaries, "[vdso]", identify_vdso(), own_vdso_open());
}

static struct build_id identify_compatibility_vdso(struct binaries *binaries,
						   const struct mmap_record *mapping)
{
	if (binaries->compatibility_vdso.size || mapping->length > LARGEST_VDSO)
		return binaries->compatibility_vdso;

	AUTO_FREE char *path = xasprintf("/proc/%d/mem", mapping->pid);
	AUTO_FREE u8 *image = xmalloc(mapping->length);
	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);

	if (memory >= 0 && pread(memory, image, mapping->length, (off_t)mapping->start) ==
				   (ssize_t)mapping->length) {
		int fd = descriptor_over(image, mapping->length);

		binaries->compatibility_vdso = identify_file(fd);
		hold_and_list(binaries, "[vdso32]", binaries->compatibility_vdso, fd);
	}
	return binaries->compatibility_vdso;
}

static void take_vdso(struct binaries *binaries, const struct mmap_record *mapping, u8 *bytes)
{
	if (sizeof(void *) == sizeof(u32) || mapping->start > UINT32_MAX)
		return;

	struct build_id id = identify_compatibility_vdso(binaries, mapping);

	if (id.size)
		patch_mmap2_build_id(bytes, &id);
}

static void take_file(struct binaries *binaries, const struct mmap_record *mapping, u8 *bytes)
{
	struct build_id id = mapping->build_id;

	if (id.size && !held_files_find(&binaries->held, &id, NULL))
		hold(binaries, mapping);
	/* The kernel reads an id only from pages that are in memory. */
	if (!id.size && (id = identify(binaries, mapping)).size)
		patch_mmap2_build_id(bytes, &id);
	list(binaries, mapping->path, &id);
}

/* A dump in a container goes when that does, so it gets an id under which to keep it. */
static void take_jit_dump(struct binaries *binaries, const struct mmap_record *mapping, u8 *bytes)
{
	struct build_id id = { .size = BUILD_ID_MAX_SIZE };
	struct stat outside;

	if ((!stat(mapping->path, &outside) && outside.st_ino == mapping->inode) ||
	    held_files_are_full(&binaries->held) || getrandom(id.bytes, id.size, 0) != id.size)
		return;

	int fd = mapping_open(mapping);

	if (fd < 0)
		return;
	hold_and_list(binaries, mapping->path, id, fd);
	patch_mmap2_build_id(bytes, &id);
}

void binaries_take(struct binaries *binaries, const struct record *record, u8 *bytes)
{
	const struct mmap_record *mapping = &record->mmap;

	if (!(mapping->protection & PROT_EXEC))
		return;
	if (jit_dump_pid(mapping->path) > 0)
		take_jit_dump(binaries, mapping, bytes);
	else if (mapping->build_id.size || mapping->inode)
		take_file(binaries, mapping, bytes);
	else if (!strcmp(mapping->path, "[vdso]"))
		take_vdso(binaries, mapping, bytes);
	else if (strcmp(mapping->path, "[vsyscall]") && !held_files_are_full(&binaries->held))
		binaries->held.descriptors += contained_jits_add(&binaries->jits, mapping->pid);
}

void binaries_add_jit_maps(struct binaries *binaries)
{
	vector_for_each (jit, &binaries->jits.processes) {
		AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", jit->pid);
		int fd = contained_jit_open_map(jit);
		struct build_id id = { .size = BUILD_ID_MAX_SIZE };

		close_at(&jit->folder);
		binaries->held.descriptors--;
		/* An id of its own ties the map to this recording, whoever has the pid later. */
		if (fd >= 0 && getrandom(id.bytes, id.size, 0) == id.size)
			hold_and_list(binaries, path, id, fd);
		else
			close_at(&fd);
	}
}

static struct error *keep_held(const char *store, const struct held_file *file)
{
	const struct build_id *id = &file->build_id;

	if (file->fd < 0)
		return store_keep_build(store, file->path, id);
	if (jit_dump_pid(file->path) > 0 ||
	    (text_after(file->path, "/tmp/perf-") && text_ends_with(file->path, ".map")))
		return store_put(store, file->path, id, "map", file->fd);
	TRY(store_keep(store, file->path, id, *file->path == '[' ? "vdso" : "elf", file->fd));
	return file->debug_fd < 0 ? NULL
				  : store_keep(store, file->path, id, "debug", file->debug_fd);
}

static const struct held_file *held_file_of(const struct held_files *held,
					    const struct object *object)
{
	if (object->kind == OBJECT_JIT)
		return held_files_find_path(held, object->path);
	return object->build_id.size ? held_files_find(held, &object->build_id, NULL) : NULL;
}

struct error *binaries_keep(const struct binaries *binaries, struct machine *machine,
			    const struct keeping *how)
{
	const struct held_files *held = &binaries->held;
	const struct stack_table *stacks = machine_stacks(machine);
	AUTO_VECTOR VECTOR(const struct object *) objects = { 0 };
	AUTO_FREE bool *is_hit = xcalloc(held->files.count, sizeof(*is_hit));
	bool hits_kernel = false;

	for (frame_id id = 0; id < frame_count(stacks); id++) {
		struct frame frame = frame_at(stacks, id);

		hits_kernel |= frame.cpu_mode == PERF_RECORD_MISC_KERNEL;
		if (frame.object)
			*vector_slot(&objects, frame.object->id) = frame.object;
	}
	vector_for_each (object, &objects) {
		const struct held_file *file = *object ? held_file_of(held, *object) : NULL;

		if (file)
			is_hit[file - held->files.items] = true;
	}
	for (size_t i = 0; i < held->files.count; i++)
		if ((is_hit[i] || how->everything || jit_dump_pid(held->files.items[i].path) > 0) &&
		    held->files.items[i].build_id.size)
			TRY(keep_held(how->store, &held->files.items[i]));
	if (!hits_kernel || !how->kernel_has_names)
		return NULL;

	struct build_id kernel = identify_running_kernel();

	return store_keep_kallsyms(how->store, &kernel);
}

void binaries_release(struct binaries *binaries)
{
	held_files_release(&binaries->held);
	contained_jits_release(&binaries->jits);
	intern_table_release(&binaries->files);
	vector_release(&binaries->file_ids);
	string_pool_release(&binaries->listed);
}
