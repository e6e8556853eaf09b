#include "ui/tui/top.h"

#include "ui/tui/browser.h"

/* The first samples are shown this soon, however long the interval. */
#define FIRST_INTERVAL (300 * NSEC_PER_MSEC)

struct watch {
	struct top *top;
	struct error *error;
};

static bool take_in(void *state, u64 deadline, bool is_watched)
{
	struct watch *watch = state;

	if (!watch->error && !watch->top->live.is_over)
		watch->error = top_read(watch->top, deadline, is_watched);
	return !watch->error && !watch->top->live.is_over;
}

static void update(void *state)
{
	top_update(((struct watch *)state)->top);
}

static void zero(void *state)
{
	top_zero(((struct watch *)state)->top);
}

static void describe(void *state, struct output *out)
{
	const struct top *top = ((struct watch *)state)->top;

	output_printf(out, ", lost: %llu/%llu, %.0f samples/s", top->pulse.lost,
		      top->live.session->lost_samples, top_pulse_rate(&top->pulse));
}

struct error *top_browse(struct top *top, double percent_limit, bool color)
{
	struct watch watch = { .top = top };
	struct live_source source = {
		top->options->interval, take_in, update, zero, describe, &watch
	};
	AUTO(tui_release) struct tui tui = { .live = &source };

	TRY(tui_open(&tui, color));
	tui.next_update = clock_now() + MIN(FIRST_INTERVAL, source.interval);
	browse_report(&tui, &top->report, &top->options->report, percent_limit);
	return watch.error;
}
