#include "util/capture/binaries.h"

#include <sys/mman.h>

#include "util/base/file.h"
#include "util/data/encode.h"
#include "util/symbol/identify.h"

static int open_if_same(const char *path, const struct mmap_record *mapping)
{
	struct stat status;
	int fd = -1;

	/* Devices are not compared: overlayfs and btrfs give a mapping another than stat() does. */
	if (succeeded(file_open_regular(path, &fd, &status)) && status.st_ino != mapping->inode)
		close_at(&fd);
	return fd;
}

int mapping_open(const struct mmap_record *mapping)
{
	AUTO_FREE char *in_root = xasprintf("/proc/%d/root%s", mapping->pid, mapping->path);
	/* It takes privilege, but also reaches a file that has been deleted. */
	AUTO_FREE char *as_mapped = xasprintf("/proc/%d/map_files/%llx-%llx", mapping->pid,
					      mapping->start, mapping->start + mapping->length);
	const char *paths[] = { in_root, as_mapped, mapping->path };
	int fd = -1;

	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(paths); i++)
		fd = open_if_same(paths[i], mapping);
	return fd;
}

static struct build_id identify(struct binaries *binaries, const struct mmap_record *mapping)
{
	u64 key[] = { mapping->major, mapping->minor, mapping->inode, mapping->inode_generation };
	u32 file = intern(&binaries->files, key, sizeof(key));

	if (file == binaries->file_ids.count) {
		AUTO_CLOSE int fd = mapping_open(mapping);

		vector_push(&binaries->file_ids,
			    fd < 0 ? (struct build_id){ 0 } : identify_file(fd));
	}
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

void binaries_add_vdso(struct binaries *binaries)
{
	struct build_id id = identify_vdso();

	list(binaries, "[vdso]", &id);
}

void binaries_take(struct binaries *binaries, const struct record *record, u8 *bytes)
{
	const struct mmap_record *mapping = &record->mmap;
	struct build_id id = mapping->build_id;

	if (!(mapping->protection & PROT_EXEC))
		return;
	/* The kernel reads an id only from pages that are in memory. */
	if (!id.size && mapping->inode && (id = identify(binaries, mapping)).size)
		patch_mmap2_build_id(bytes, &id);
	list(binaries, mapping->path, &id);
}

void binaries_release(struct binaries *binaries)
{
	intern_table_release(&binaries->files);
	vector_release(&binaries->file_ids);
	string_pool_release(&binaries->listed);
}
