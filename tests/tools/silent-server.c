/* Listens on loopback and answers no one. Prints its port, and then a line for each visitor. */
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int server = socket(AF_INET, SOCK_STREAM, 0);

	if (server < 0 || bind(server, (void *)&address, size) || listen(server, 8) ||
	    getsockname(server, (void *)&address, &size))
		return EXIT_FAILURE;
	setlinebuf(stdout);
	printf("%d\n", ntohs(address.sin_port));
	while (accept(server, NULL, NULL) >= 0)
		puts("visitor");
	return EXIT_FAILURE;
}
