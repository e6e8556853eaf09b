#include "util/symbol/object-files.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/utsname.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define DELETED_SUFFIX " (deleted)"

char *store_path(const struct search_places *places, const struct build_id *id, const char *kind)
{
	struct build_id_text hex = build_id_format(id);

	if (!places->store || !id->size)
		return NULL;
	return xasprintf("%s/.build-id/%.2s/%s/%s", places->store, hex.text, hex.text + 2, kind);
}

static struct elf_file *open_build(const char *path, const struct build_id *id)
{
	OWNED(elf_file) file = NULL;

	if (!path || !succeeded(elf_file_open(path, &file)))
		return NULL;
	return build_id_equal(&file->build_id, id) ? TAKE(file) : NULL;
}

static struct elf_file *open_stored(const struct search_places *places, const struct build_id *id,
				    const char *kind)
{
	AUTO_FREE char *path = store_path(places, id, kind);

	return open_build(path, id);
}

static struct elf_file *open_installed_debug(const struct search_places *places,
					     const struct build_id *id)
{
	struct build_id_text hex = build_id_format(id);
	AUTO_FREE char *path = xasprintf("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", places->root,
					 hex.text, hex.text + 2);

	return id->size ? open_build(path, id) : NULL;
}

static bool has_symbol_table(const struct elf_file *file)
{
	struct elf_section section;

	return file && elf_file_section_of_type(file, SHT_SYMTAB, &section);
}

/* Takes over `candidate`, and keeps it as the debug file if it has names to give. */
static bool offer_debug(struct object_files *files, struct elf_file *candidate)
{
	if (has_symbol_table(candidate))
		files->debug = candidate;
	else
		elf_file_free(candidate);
	return files->debug;
}

static bool has_checksum(const struct elf_file *file, u32 checksum)
{
	size_t size;
	const char *bytes = elf_rawfile(file->elf, &size);

	return bytes && crc32_z(0, (const u8 *)bytes, size) == checksum;
}

/* A build-id spares reading the whole file for its checksum. */
static struct elf_file *open_linked(const char *path, const struct build_id *id, u32 checksum)
{
	OWNED(elf_file) file = open_build(path, id);

	return file && (id->size || has_checksum(file, checksum)) ? TAKE(file) : NULL;
}

static void follow_debuglink(struct object_files *files, const struct search_places *places,
			     const char *recorded_path)
{
	static const struct {
		const char *before_folder;
		const char *after_folder;
	} layouts[] = { { "", "" }, { "", "/.debug" }, { DEBUG_ROOT, "" } };
	const char *slash = strrchr(recorded_path, '/');
	u32 checksum;
	const char *name = dwelf_elf_gnu_debuglink(files->binary->elf, &checksum);

	for (size_t i = 0; name && slash && !files->debug && i < ARRAY_SIZE(layouts); i++) {
		AUTO_FREE char *path = xasprintf(
			"%s%s%.*s%s/%s", places->root, layouts[i].before_folder,
			(int)(slash - recorded_path), recorded_path, layouts[i].after_folder, name);

		offer_debug(files, open_linked(path, &files->binary->build_id, checksum));
	}
}

static bool find_debug_by_build_id(struct object_files *files, const struct search_places *places,
				   const struct build_id *id)
{
	return offer_debug(files, open_installed_debug(places, id)) ||
	       offer_debug(files, open_stored(places, id, "debug")) ||
	       offer_debug(files, open_stored(places, id, "elf"));
}

static void find_debug(struct object_files *files, const struct search_places *places,
		       const char *recorded_path)
{
	if (!has_symbol_table(files->binary) &&
	    !find_debug_by_build_id(files, places, &files->binary->build_id))
		follow_debuglink(files, places, recorded_path);
}

static struct error *check_build_id(const struct elf_file *file, const struct build_id *id)
{
	if (!id->size || build_id_equal(&file->build_id, id))
		return NULL;
	return error_new("'%s' is not the recorded build, %s", file->path,
			 build_id_format(id).text);
}

/* Devices are not compared: overlayfs and btrfs show stat() another one than they show perf. */
static bool is_same_inode(const struct elf_file *file, const struct file_identity *recorded)
{
	if (recorded->inode_generation && file->inode_generation &&
	    (u32)recorded->inode_generation != file->inode_generation)
		return false;
	return recorded->inode == file->status.st_ino;
}

static bool is_this_host(const char *hostname)
{
	struct utsname host;

	return !uname(&host) && !strcmp(host.nodename, hostname);
}

/* Without a recorded build-id, the evidence is circumstantial. */
static struct error *check_circumstances(const struct elf_file *file,
					 const struct search_places *places,
					 const struct file_identity *recorded)
{
	if (recorded->inode && !is_same_inode(file, recorded))
		return error_new("'%s' is not the file that was recorded", file->path);
	if (!recorded->inode && recorded->hostname && !is_this_host(recorded->hostname))
		return error_new("'%s' was recorded on '%s', with no build-id", file->path,
				 recorded->hostname);
	if (places->recorded_until && file->status.st_mtime > places->recorded_until)
		return error_new("'%s' was changed after the recording", file->path);
	return NULL;
}

static struct error *check_usable(const struct elf_file *file)
{
	if (file->header.e_shnum && !elf_nextscn(file->elf, NULL))
		return error_new("'%s' is cut short or damaged", file->path);
	if (!elf_file_holds_code(file))
		return error_new("'%s' holds only debug information", file->path);
	return NULL;
}

static struct error *open_in_place(struct object_files *files, const struct search_places *places,
				   const struct file_identity *recorded)
{
	bool deleted = text_ends_with(recorded->path, DELETED_SUFFIX);
	size_t length = strlen(recorded->path) - (deleted ? strlen(DELETED_SUFFIX) : 0);
	AUTO_FREE char *path = xasprintf("%s%.*s", places->root, (int)length, recorded->path);
	OWNED(elf_file) file = NULL;

	TRY(elf_file_open(path, &file));
	TRY(check_build_id(file, &recorded->build_id));
	/* Files under --symfs are copies, for which the user vouches. */
	if (!recorded->build_id.size && !*places->root)
		TRY(check_circumstances(file, places, recorded));
	TRY(check_usable(file));
	files->binary = TAKE(file);
	return NULL;
}

struct error *object_files_find(struct object_files *files, const struct search_places *places,
				const struct file_identity *recorded)
{
	OWNED(error) error = open_in_place(files, places, recorded);

	if (error) {
		OWNED(elf_file) stored = open_stored(places, &recorded->build_id, "elf");

		if (stored && succeeded(check_usable(stored)))
			files->binary = TAKE(stored);
		else if (error->code == ENOEXEC && !recorded->build_id.size)
			return NULL;
		else
			return error_advise(TAKE(error),
					    "give a copy of the recorded file with --symfs");
	}
	find_debug(files, places, recorded->path);
	return NULL;
}

struct error *object_files_find_vdso(struct object_files *files, const struct search_places *places,
				     const struct build_id *id, bool presume_own)
{
	OWNED(elf_file) own = elf_file_own_vdso();

	if (own && (id->size ? build_id_equal(&own->build_id, id) : presume_own))
		files->binary = TAKE(own);
	else
		files->binary = open_stored(places, id, "vdso");
	if (!files->binary)
		return error_new(
			"it is not the one that perf has; copy ~/.debug from the recorded machine");
	find_debug(files, places, "");
	return NULL;
}

struct error *object_files_use(struct object_files *files, const char *path,
			       const struct build_id *id)
{
	OWNED(elf_file) file = NULL;

	TRY(elf_file_open(path, &file));
	TRY(check_build_id(file, id));
	if (!has_symbol_table(file))
		return error_new("'%s' has no symbol table", path);
	files->binary = TAKE(file);
	return NULL;
}

bool object_files_find_by_build_id(struct object_files *files, const struct search_places *places,
				   const struct build_id *id)
{
	if (find_debug_by_build_id(files, places, id))
		files->binary = TAKE(files->debug);
	return files->binary;
}

void object_files_release(struct object_files *files)
{
	elf_file_free(TAKE(files->binary));
	elf_file_free(TAKE(files->debug));
}
