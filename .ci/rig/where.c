/* Prints "RANK HOST CPUS". With -DWITH_MPI the rank is MPI's, and else the one that the launcher exported. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(void) {
    int rank = -1;
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#else
    const char *variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "FLUX_TASK_RANK", "SLURM_PROCID", NULL};
    for (const char **name = variables; *name && rank < 0; name++)
        if (getenv(*name)) rank = atoi(getenv(*name));
#endif
    char host[256];
    cpu_set_t cpus;
    if (gethostname(host, sizeof host) || sched_getaffinity(0, sizeof cpus, &cpus)) return 1;
    char line[8192], *end = line + sprintf(line, "%d %s", rank, host);
    for (int cpu = 0, count = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus)) end += sprintf(end, "%c%d", count++ ? ',' : ' ', cpu);
    *end++ = '\n';
    /* In one piece, since MPICH unbuffers standard output and ranks' lines would mix. */
    if (write(STDOUT_FILENO, line, end - line) < 0) return 1;
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
