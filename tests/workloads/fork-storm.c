/*
 * fork-storm COUNT: starts COUNT short-lived copies of itself, one after the other; 0 has no end.
 * Each is named "short-lived", and writes 777 bytes once.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static const char bytes[777];

	if (argc == 1) {
		prctl(PR_SET_NAME, "short-lived");
		return write(open("/dev/null", O_WRONLY), bytes, sizeof(bytes)) < 0;
	}
	for (long count = strtol(argv[1], NULL, 10), done = 0; !count || done < count; done++) {
		if (!fork())
			_exit(execl(argv[0], argv[0], NULL));
		wait(NULL);
	}
	return 0;
}
