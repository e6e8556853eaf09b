#include "util/symbol/held-files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>

#include "util/symbol/jit-dump.h"

#define MOST_DESCRIPTORS 4096
/* These many are left for the rest of perf. */
#define SPARE_DESCRIPTORS 16
#define LARGEST_COPY (16 << 20)
#define MOST_COPIED (128 << 20)

struct held_key {
	u64 device;
	u64 inode;
	u8 build_id[BUILD_ID_MAX_SIZE];
	u8 padding[4];
};

static struct held_key key_of(const struct build_id *id, const struct stat *status)
{
	struct held_key key = { 0 };

	if (!id->size)
		return (struct held_key){ .device = status->st_dev, .inode = status->st_ino };
	memcpy(key.build_id, id->bytes, sizeof(key.build_id));
	return key;
}

const struct held_file *held_files_find(const struct held_files *held, const struct build_id *id,
					const struct stat *status)
{
	struct held_key key = key_of(id, status);
	u32 index = held ? intern_find(&held->keys, &key, sizeof(key)) : ID_NONE;

	return index == ID_NONE ? NULL : &held->files.items[index];
}

const struct held_file *held_files_find_path(const struct held_files *held, const char *path)
{
	for (size_t i = 0; held && i < held->files.count; i++)
		if (held->files.items[i].fd >= 0 && !strcmp(held->files.items[i].path, path))
			return &held->files.items[i];
	return NULL;
}

bool held_files_are_full(const struct held_files *held)
{
	/* New descriptors take the lowest free number. */
	AUTO_CLOSE int next = open("/", O_PATH | O_CLOEXEC);
	struct rlimit limit;

	return held->descriptors >= MOST_DESCRIPTORS || next < 0 ||
	       getrlimit(RLIMIT_NOFILE, &limit) ||
	       (rlim_t)next + SPARE_DESCRIPTORS >= limit.rlim_cur;
}

/* A descriptor is no guard against `cp new old`, which is how people replace their own programs. */
static void exchange_for_copy(struct held_files *held, struct held_file *file)
{
	struct stat status;

	/* It is still being written. */
	if (jit_dump_pid(file->path) > 0)
		return;
	if (*file->path != '/' || text_after(file->path, "/usr/") || file->fd < 0 ||
	    fstat(file->fd, &status) || status.st_size > LARGEST_COPY ||
	    held->bytes_copied + status.st_size > MOST_COPIED)
		return;

	AUTO_CLOSE int copy = memfd_create(basename(file->path), MFD_CLOEXEC);
	int original = file->fd;

	if (copy < 0 || sendfile(copy, original, &(off_t){ 0 }, status.st_size) != status.st_size)
		return;
	held->bytes_copied += status.st_size;
	file->fd = copy;
	copy = original;
}

void held_files_add(struct held_files *held, struct held_file file, const struct stat *status)
{
	struct held_key key = key_of(&file.build_id, status);

	if (held_files_are_full(held)) {
		close_at(&file.fd);
		close_at(&file.debug_fd);
	}
	exchange_for_copy(held, &file);
	held->descriptors += (file.fd >= 0) + (file.debug_fd >= 0);
	file.path = xstrdup(file.path);
	intern_add(&held->keys, &key, sizeof(key));
	vector_push(&held->files, file);
}

void held_files_release(struct held_files *held)
{
	vector_for_each (file, &held->files) {
		close_at(&file->fd);
		close_at(&file->debug_fd);
		free(file->path);
	}
	vector_release(&held->files);
	intern_table_release(&held->keys);
}
