#include <elf.h>

#include "arch/arch.h"

#include "tests/support/unit.h"

static void machines_are_known_by_every_name(void **state)
{
	assert_ptr_equal(arch_find("x86_64"), &arch_x86_64);
	assert_ptr_equal(arch_find("i686"), &arch_i386);
	assert_ptr_equal(arch_find("aarch64"), &arch_arm64);
	assert_ptr_equal(arch_find("arm64"), &arch_arm64);
	assert_ptr_equal(arch_find("armv7l"), &arch_arm);
	assert_ptr_equal(arch_find("ppc64le"), &arch_powerpc);
	assert_ptr_equal(arch_find("riscv64"), &arch_riscv);
	assert_ptr_equal(arch_find("s390x"), &arch_s390);
}

static void machines_are_known_by_their_number_in_elf(void **state)
{
	assert_ptr_equal(arch_of_elf(EM_X86_64), arch_find("x86_64"));
	assert_ptr_equal(arch_of_elf(EM_386), arch_find("i686"));
	assert_ptr_equal(arch_of_elf(EM_AARCH64), arch_find("aarch64"));
	assert_ptr_equal(arch_of_elf(EM_ARM), arch_find("armv7l"));
	assert_ptr_equal(arch_of_elf(EM_VAX), arch_find("vax"));
	assert_ptr_equal(arch_of_elf(EM_NONE), arch_find(NULL));
}

static void an_unknown_machine_has_no_registers(void **state)
{
	assert_int_equal(arch_find("vax")->sampled_registers, 0);
	assert_string_equal(arch_register_name(arch_find(NULL), 0), "unknown");
	assert_string_equal(arch_register_name(&arch_x86_64, 64), "unknown");
}

/* The numbers are those of each kernel's asm/perf_regs.h. */
static void registers_have_the_numbers_of_the_kernel(void **state)
{
	assert_int_equal(arch_register_mask(&arch_x86_64, "ip"), BIT(8));
	assert_int_equal(arch_register_mask(&arch_x86_64, "R15"), BIT(23));
	assert_int_equal(arch_register_mask(&arch_x86_64, "xmm15"), BIT(62) | BIT(63));
	assert_int_equal(arch_register_mask(&arch_x86_64, "pc"), 0);
	assert_int_equal(arch_register_mask(&arch_arm64, "pc"), BIT(32));
	assert_int_equal(arch_register_mask(&arch_arm, "sp"), BIT(13));
	assert_int_equal(arch_register_mask(&arch_powerpc, "dsisr"), BIT(42));
	assert_int_equal(arch_register_mask(&arch_riscv, "t6"), BIT(31));
	assert_int_equal(arch_register_mask(&arch_s390, "pc"), BIT(33));
}

static void x86_64_does_not_sample_segment_registers(void **state)
{
	assert_int_equal(arch_x86_64.sampled_registers, 0xff0fff);
}

RUN_TESTS(TEST(machines_are_known_by_every_name), TEST(machines_are_known_by_their_number_in_elf),
	  TEST(an_unknown_machine_has_no_registers), TEST(registers_have_the_numbers_of_the_kernel),
	  TEST(x86_64_does_not_sample_segment_registers))
