#include "arch/arch.h"

#include <fnmatch.h>
#include <sys/utsname.h>

/* The first that matches wins, so arm64 comes before arm. */
static const struct arch *const architectures[] = {
	&arch_x86_64, &arch_i386, &arch_arm64, &arch_arm, &arch_powerpc, &arch_riscv, &arch_s390,
};

static const char *const no_registers[ARCH_MAX_REGISTERS];
static const struct arch unknown = { .name = "unknown", .register_names = no_registers };

const struct arch *arch_find(const char *machine)
{
	for (size_t i = 0; machine && i < ARRAY_SIZE(architectures); i++)
		for (const char *const *pattern = architectures[i]->machines; *pattern; pattern++)
			if (!fnmatch(*pattern, machine, 0))
				return architectures[i];
	return &unknown;
}

const struct arch *arch_of_elf(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++)
		if (architectures[i]->elf_machine == machine)
			return architectures[i];
	return &unknown;
}

const struct arch *arch_host(void)
{
	struct utsname host;

	return arch_find(uname(&host) ? NULL : host.machine);
}

const struct arch *arch_of_recording(const char *machine)
{
	return machine ? arch_find(machine) : arch_host();
}

const char *arch_register_name(const struct arch *arch, unsigned int number)
{
	const char *name = number < ARCH_MAX_REGISTERS ? arch->register_names[number] : NULL;

	return name ? name : "unknown";
}

u64 arch_register_mask(const struct arch *arch, const char *name)
{
	u64 mask = 0;

	for (unsigned int number = 0; number < ARCH_MAX_REGISTERS; number++)
		if (arch->register_names[number] && !strcasecmp(arch->register_names[number], name))
			mask |= BIT(number);
	return mask;
}
