#include "util/capture/stack-method.h"

#include "arch/arch.h"

/* A record's size has 16 bits. */
#define LARGEST_STACK_COPY 65528
#define DEFAULT_STACK_COPY 8192

static struct error *parse_copy_size(void *value, const char *text)
{
	u64 size;

	TRY(parse_size(text, &size));
	if (!size || size > LARGEST_STACK_COPY)
		return error_new("the kernel copies from 8 to %d bytes of stack, not %s",
				 LARGEST_STACK_COPY, text);
	*(u32 *)value = ALIGN_UP(size, sizeof(u64));
	return NULL;
}

struct error *option_parse_stack_method(void *value, const char *text)
{
	AUTO(string_list_release) struct string_list words = { 0 };
	struct stack_method *method = value;

	string_list_split(&words, text, ",");

	const char *name = words.count == 1 || words.count == 2 ? words.items[0] : "";
	const char *detail = words.count == 2 ? words.items[1] : NULL;

	method->enabled = strcmp(name, "no");
	if (!strcmp(name, "fp")) {
		method->source = STACKS_FRAME_POINTERS;
		return detail ? option_parse_u32(&method->max_depth, detail) : NULL;
	}
	if (!strcmp(name, "dwarf")) {
		method->source = STACKS_DWARF;
		return detail ? parse_copy_size(&method->copy_size, detail) : NULL;
	}
	if (!strcmp(name, "lbr") && !detail)
		method->source = STACKS_BRANCH_RECORDER;
	else if (method->enabled)
		return error_new("'%s' is not fp[,DEPTH], dwarf[,SIZE] or lbr", text);
	return NULL;
}

struct error *stack_method_configure(struct stack_method *method, const struct config *config)
{
	TRY(config_apply(config, "record.call-graph", option_parse_stack_method, method));
	TRY(config_apply(config, "call-graph.record-mode", option_parse_stack_method, method));
	method->enabled = false;
	return config_apply(config, "call-graph.dump-size", parse_copy_size, &method->copy_size);
}

struct error *stack_method_apply(const struct stack_method *method, struct event_attr *attr)
{
	if (!method->enabled)
		return NULL;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (!attr->sample_max_stack)
		attr->sample_max_stack = MIN(method->max_depth, UINT16_MAX);
	if (method->source == STACKS_DWARF) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user |= arch_host()->sampled_registers;
		attr->sample_stack_user =
			method->copy_size ? method->copy_size : DEFAULT_STACK_COPY;
		attr->exclude_callchain_user = 1;
	} else if (method->source == STACKS_BRANCH_RECORDER) {
		if (attr->branch_sample_type)
			return error_usage("the branch recorder cannot keep both call chains "
					   "(lbr) and branches (-b, -j)");
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_NO_FLAGS;
	}
	return NULL;
}
