#include "util/event/name.h"

#include <linux/hw_breakpoint.h>

#include "util/base/output.h"
#include "util/event/generic.h"

/* The high half of a hardware or cache event's config chooses among a hybrid CPU's PMUs. */
static u64 generic_config(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE ? attr->config : (u32)attr->config;
}

static const char *generic_name(const struct event_attr *attr)
{
	bool is_hardware = attr->type == PERF_TYPE_HARDWARE;

	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (event->type != attr->type || event->config != generic_config(attr))
			continue;
		/* "cycles" and "branches" are better known than their longer names. */
		if (is_hardware && event->config <= PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
		    event->alias)
			return event->alias;
		return event->name;
	}
	return is_hardware ? "unknown-hardware" : "unknown-software";
}

static void print_cache_name(struct output *out, const struct event_attr *attr)
{
	AUTO_FREE char *name = cache_event_name(generic_config(attr));

	output_string(out, name ? name : "invalid-cache");
}

static void print_breakpoint_name(struct output *out, const struct event_attr *attr)
{
	output_printf(out, "mem:0x%llx:", attr->bp_addr);
	output_repeat(out, 'r', !!(attr->bp_type & HW_BREAKPOINT_R));
	output_repeat(out, 'w', !!(attr->bp_type & HW_BREAKPOINT_W));
	output_repeat(out, 'x', !!(attr->bp_type & HW_BREAKPOINT_X));
}

static void print_modifiers(struct output *out, const struct event_attr *attr)
{
	AUTO(output_release) struct output letters = { 0 };
	bool narrowed = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;

	if (narrowed) {
		output_repeat(&letters, 'k', !attr->exclude_kernel);
		output_repeat(&letters, 'u', !attr->exclude_user);
		output_repeat(&letters, 'h', !attr->exclude_hv);
	}
	output_repeat(&letters, 'p', attr->precise_ip);
	/* These two show when the guest is treated otherwise than the name so far implies. */
	if (attr->exclude_host || attr->exclude_guest == (narrowed || attr->precise_ip)) {
		output_repeat(&letters, 'H', !attr->exclude_host);
		output_repeat(&letters, 'G', !attr->exclude_guest);
	}
	if (letters.size)
		output_printf(out, ":%s", output_text(&letters));
}

char *event_attr_name(const struct event_attr *attr)
{
	struct output name = { 0 };

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_SOFTWARE:
		output_string(&name, generic_name(attr));
		break;
	case PERF_TYPE_HW_CACHE:
		print_cache_name(&name, attr);
		break;
	case PERF_TYPE_RAW:
		output_printf(&name, "raw 0x%llx", attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		print_breakpoint_name(&name, attr);
		break;
	case PERF_TYPE_TRACEPOINT:
		return xstrdup("unknown tracepoint");
	default:
		return xasprintf("unknown attr type: %u", attr->type);
	}
	print_modifiers(&name, attr);
	return output_take(&name);
}
