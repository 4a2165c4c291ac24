// stopwatch PROGRAM ARGUMENT...: ends standard error with the program's seconds and peak KiB.
// A child's peak includes its parent's, so Python cannot start the programs itself.
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "clock.h"

int main(int argc, char **argv, char **environment) {
    pid_t child;
    int status;
    struct rusage usage;
    double start = now();
    if (argc < 2 || posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environment)) return 2;
    if (wait4(child, &status, 0, &usage) < 0 || status) return 1;
    fprintf(stderr, "%.9f %ld\n", now() - start, usage.ru_maxrss);
}
