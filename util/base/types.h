/* The vocabulary of every file: sized integers, attributes and scope-bound ownership. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/base/banned.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef int16_t s16;
typedef int32_t s32;
/* As in the kernel's headers, so that "%llu" is right on every architecture. */
typedef unsigned long long u64;
typedef long long s64;

#define U64_MAX (~0ULL)

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

static inline double in_milliseconds(double nanoseconds)
{
	return nanoseconds / NSEC_PER_MSEC;
}

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(number) (1ULL << (number))
#define ALIGN_UP(value, alignment) (((value) + (alignment)-1) / (alignment) * (alignment))

/* These three evaluate their arguments twice. COMPARE gives -1, 0 or 1. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/*
 * A struct that callers embed starts zeroed and ends in thing_release():
 *	AUTO(output_release) struct output text = { 0 };
 * One that lives on the heap ends in thing_free(), which accepts NULL. After DEFINE_OWNED(thing):
 *	OWNED(thing) thing = thing_new();
 * TAKE() moves a pointer out of such a variable.
 */
#define AUTO(release) __attribute__((cleanup(release), unused))
#define OWNED(type) AUTO(type##_free_at) struct type *
#define DEFINE_OWNED(type)                                    \
	static inline void type##_free_at(struct type **slot) \
	{                                                     \
		type##_free(*slot);                           \
	}                                                     \
	struct type
#define TAKE(pointer)                           \
	({                                      \
		__auto_type taken_ = (pointer); \
		(pointer) = NULL;               \
		taken_;                         \
	})
