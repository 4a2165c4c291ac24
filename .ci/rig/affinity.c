/* A preloaded stand-in for the kernel's affinity calls, on a host that seems to have the CPUs of the mask $RIG_CPUS.
 * It keeps each process's mask in a file. A process without one has its parent's. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t all_cpus(void) { return getenv("RIG_CPUS") ? strtoull(getenv("RIG_CPUS"), NULL, 16) : 0xffff; }

static int open_numbered(const char *pattern, pid_t pid, int flags) {
    char path[64];
    snprintf(path, sizeof path, pattern, pid);
    return open(path, flags, 0666);
}

static pid_t parent_of(pid_t pid) {
    char stat[512] = "";
    int file = open_numbered("/proc/%d/stat", pid, O_RDONLY);
    if (file < 0) return 0;
    ssize_t length = read(file, stat, sizeof stat - 1);
    close(file);
    return length > 0 ? atoi(strrchr(stat, ')') + strlen(") S ")) : 0;
}

int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set) {
    uint64_t mask = 0;
    memcpy(&mask, set, size < sizeof mask ? size : sizeof mask);
    if (!(mask &= all_cpus())) return errno = EINVAL, -1;
    int file = open_numbered("/run/rig/affinity/%d", pid ? pid : gettid(), O_WRONLY | O_CREAT);
    fchmod(file, 0666); /* A task goes on as another user. */
    ssize_t length = write(file, &mask, sizeof mask);
    close(file);
    return length == sizeof mask ? 0 : -1;
}

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set) {
    uint64_t mask = all_cpus();
    for (pid = pid ? pid : getpid(); pid > 1; pid = parent_of(pid)) {
        int file = open_numbered("/run/rig/affinity/%d", pid, O_RDONLY);
        if (file < 0) continue;
        ssize_t length = read(file, &mask, sizeof mask);
        close(file);
        if (length == sizeof mask) break;
    }
    memset(set, 0, size);
    memcpy(set, &mask, size < sizeof mask ? size : sizeof mask);
    return 0;
}
