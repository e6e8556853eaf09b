#include "ui/stdio/attributes.h"

#include "util/base/text.h"

/* The names of bits, from the lowest up. */
static const char sample_bits[] =
	"IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
	"STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
	"DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT";
static const char read_bits[] = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
static const char branch_bits[] =
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";

struct field {
	const char *name;
	u64 value;
	bool is_hexadecimal;
	const char *bit_names;
};

/* Bits that have no name follow as a number. */
static void print_bits(struct output *out, u64 bits, const char *bit_names)
{
	AUTO(string_list_release) struct string_list names = { 0 };

	string_list_split(&names, bit_names, " ");
	for (size_t i = 0; i < names.count; i++) {
		if (!(bits & BIT(i)))
			continue;
		bits &= ~BIT(i);
		output_printf(out, "%s%s", names.items[i], bits ? "|" : "");
	}
	if (bits)
		output_printf(out, "%#llx", bits);
}

static void print_fields(struct output *out, const struct field *fields, size_t count,
			 const char *equals)
{
	const char *separator = "";

	for (const struct field *field = fields; field < fields + count; field++) {
		if (!field->value)
			continue;
		output_printf(out, "%s%s%s", separator, field->name, equals);
		if (field->bit_names)
			print_bits(out, field->value, field->bit_names);
		else
			output_printf(out, field->is_hexadecimal ? "%#llx" : "%lld", field->value);
		separator = ", ";
	}
}

/* clang-format off */
#define NUMBER(member) { #member, .value = attr->member }
#define HEX(member) { #member, .value = attr->member, .is_hexadecimal = true }
#define BITS(member, names) { #member, .value = attr->member, .bit_names = (names) }

void attributes_print(struct output *out, const struct event_attr *attr, const char *equals)
{
	const struct field fields[] = {
		NUMBER(type), NUMBER(size), HEX(config),
		{ "{ sample_period, sample_freq }", .value = attr->sample_period },
		BITS(sample_type, sample_bits), BITS(read_format, read_bits),
		NUMBER(disabled), NUMBER(inherit), NUMBER(pinned), NUMBER(exclusive),
		NUMBER(exclude_user), NUMBER(exclude_kernel), NUMBER(exclude_hv),
		NUMBER(exclude_idle), NUMBER(mmap), NUMBER(comm), NUMBER(freq),
		NUMBER(inherit_stat), NUMBER(enable_on_exec), NUMBER(task), NUMBER(watermark),
		NUMBER(precise_ip), NUMBER(mmap_data), NUMBER(sample_id_all), NUMBER(exclude_host),
		NUMBER(exclude_guest), NUMBER(exclude_callchain_kernel),
		NUMBER(exclude_callchain_user), NUMBER(mmap2), NUMBER(comm_exec),
		NUMBER(use_clockid), NUMBER(context_switch), NUMBER(write_backward),
		NUMBER(namespaces), NUMBER(ksymbol), NUMBER(bpf_event), NUMBER(aux_output),
		NUMBER(cgroup), NUMBER(text_poke), NUMBER(build_id), NUMBER(inherit_thread),
		NUMBER(remove_on_exec), NUMBER(sigtrap), NUMBER(defer_callchain),
		NUMBER(defer_output),
		{ "{ wakeup_events, wakeup_watermark }", .value = attr->wakeup_events },
		NUMBER(bp_type),
		{ "{ bp_addr, config1 }", .value = attr->config1, .is_hexadecimal = true },
		{ "{ bp_len, config2 }", .value = attr->config2, .is_hexadecimal = true },
		BITS(branch_sample_type, branch_bits), HEX(sample_regs_user),
		NUMBER(sample_stack_user), NUMBER(clockid), HEX(sample_regs_intr),
		NUMBER(aux_watermark), NUMBER(sample_max_stack), NUMBER(aux_sample_size),
		HEX(aux_action), NUMBER(sig_data), HEX(config3), HEX(config4),
	};
	/* clang-format on */

	print_fields(out, fields, ARRAY_SIZE(fields), equals);
}
