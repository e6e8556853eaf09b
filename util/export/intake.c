#include "util/export/intake.h"

#include "util/base/message.h"

/* "cycles" also names "cycles:u". */
static bool has_name(const struct event *event, const char *name)
{
	const char *rest = text_after(event->name, name);

	return rest && (!*rest || *rest == ':');
}

struct error *intake_open(struct intake *intake, const struct export_options *options,
			  bool holds_one_event)
{
	AUTO(output_release) struct output names = { 0 };

	TRY(session_open(&options->session, &intake->session));
	vector_for_each (event, reader_events(intake->session->reader)) {
		if (event_is_dummy(*event))
			continue;
		output_printf(&names, "%s%s", names.size ? ", " : "", (*event)->name);
		if (!options->event || has_name(*event, options->event))
			vector_push(&intake->events, *event);
	}
	if (!intake->events.count)
		return error_new("'%s' has no event%s%s; it has: %s",
				 reader_name(intake->session->reader), options->event ? " " : "",
				 options->event ? options->event : "",
				 names.size ? output_text(&names) : "none");
	if (holds_one_event && intake->events.count > 1) {
		message_note(
			"this format holds one event, so it has '%s'; --event chooses among %s",
			intake->events.items[0]->name, output_text(&names));
		intake->events.count = 1;
	}
	return NULL;
}

void intake_release(struct intake *intake)
{
	profile_release(&intake->profile);
	vector_release(&intake->events);
	session_free(intake->session);
}

size_t intake_column(const struct intake *intake, u32 event_index)
{
	size_t column = 0;

	while (column < intake->events.count && intake->events.items[column]->index != event_index)
		column++;
	return column;
}

static struct error *take_if_chosen(void *state, const struct resolved_sample *resolved)
{
	struct intake *intake = state;

	if (intake_column(intake, resolved->sample->event->index) == intake->events.count)
		return NULL;
	intake->samples++;
	return intake->take(intake->state, resolved);
}

struct error *intake_run(struct intake *intake, sample_taker *take, void *state)
{
	intake->take = take;
	intake->state = state;
	return session_run(intake->session,
			   &(struct consumer){ .take_sample = take_if_chosen, .state = intake });
}

static struct error *add_to_profile(void *profile, const struct resolved_sample *resolved)
{
	profile_add(profile, resolved);
	return NULL;
}

struct error *intake_add_up(struct intake *intake, u32 traits)
{
	profile_init(&intake->profile, intake->session, traits | TRAIT_STACK, 0);

	struct error *error = intake_run(intake, add_to_profile, &intake->profile);

	profile_settle(&intake->profile);
	return error;
}

stack_id intake_whole_stack(const struct intake *intake, stack_id stack, frame_id frame)
{
	return stack != STACK_EMPTY
		       ? stack
		       : stack_push(machine_stacks(intake->session->machine), STACK_EMPTY, frame);
}
