#include "util/data/data-source.h"

#include "tests/support/unit.h"

static void assert_reads(u64 word, const char *expected)
{
	AUTO(output_release) struct output out = { 0 };
	struct data_source source = data_source_decode(word);

	data_source_print(&out, &source);
	assert_string_equal(output_text(&out), expected);
}

static void a_software_event_knows_nothing(void **state)
{
	assert_reads(0x1e05080021, "|OP N/A|LVL N/A|SNP N/A|TLB N/A|LCK N/A|BLK  N/A");
}

static void a_level_given_both_ways_is_named_once(void **state)
{
	assert_reads(0x11868100242,
		     "|OP LOAD|LVL LFB/MAB hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A");
}

static void an_old_pmu_gives_only_level_bits(void **state)
{
	assert_reads(PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS) |
			     PERF_MEM_S(TLB, WK) | PERF_MEM_S(TLB, MISS),
		     "|OP STORE|LVL L1 miss|SNP N/A|TLB Walker miss|LCK No|BLK  N/A");
}

static void a_locked_load_hits_a_line_modified_on_another_socket(void **state)
{
	assert_reads(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVLNUM, L3) |
			     PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(SNOOP, HITM) |
			     PERF_MEM_S(SNOOPX, FWD) | PERF_MEM_S(LOCK, LOCKED) |
			     PERF_MEM_S(BLK, ADDR),
		     "|OP LOAD|LVL Remote L3 hit|SNP HitM or Fwd|TLB N/A|LCK Yes|BLK  Addr");
}

RUN_TESTS(TEST(a_software_event_knows_nothing), TEST(a_level_given_both_ways_is_named_once),
	  TEST(an_old_pmu_gives_only_level_bits),
	  TEST(a_locked_load_hits_a_line_modified_on_another_socket))
