#include "util/profile/binaries.h"

void binaries_from_header(binary_vector *binaries, const struct features *features)
{
	vector_for_each (record, &features->build_ids)
		vector_push(binaries, (struct binary){ record->path, record->id });
}

/* Resolving a sample and its stack is enough: the machine keeps every frame. */
static struct error *resolve_stack(void *machine, const struct resolved_sample *resolved)
{
	machine_stack(machine, resolved->thread, resolved->sample);
	return NULL;
}

/* One file is several objects if it was mapped with and without its inode, say. */
static void add_object(binary_vector *binaries, const struct object *object)
{
	vector_for_each (binary, binaries)
		if (!strcmp(binary->path, object->path) &&
		    build_id_equal(&binary->id, &object->build_id))
			return;
	vector_push(binaries, (struct binary){ object->path, object->build_id });
}

struct error *binaries_from_samples(binary_vector *binaries, struct session *session)
{
	struct consumer consumer = { .take_sample = resolve_stack, .state = session->machine };
	struct error *error = session_run(session, &consumer);
	const struct stack_table *stacks = machine_stacks(session->machine);
	AUTO_VECTOR VECTOR(const struct object *) hit = { 0 };

	for (frame_id id = 0; id < frame_count(stacks); id++) {
		const struct object *object = frame_at(stacks, id).object;

		if (object)
			*vector_slot(&hit, object->id) = object;
	}
	vector_for_each (object, &hit)
		if (*object && (*object)->kind == OBJECT_KERNEL)
			add_object(binaries, *object);
	vector_for_each (object, &hit)
		if (*object)
			add_object(binaries, *object);
	return error;
}
