// An MPI program that reorders its own communicator. Its processes stay where the launcher put them, and take new
// ranks so that heavy traffic stays within a host. Rank 0 plans, and tells the others.
#include <mpi.h>
#include <rhomap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char Name[MPI_MAX_PROCESSOR_NAME];

// The traffic: a periodic grid of 3 columns, in which a rank sends much to the next row and little to the next column.
enum { COLUMNS = 3, PEERS = 2 };
static const double BYTES[PEERS] = {1000, 10};

static int peer(int rank, int size, int which) {
    return which == 0 ? (rank + COLUMNS) % size : rank - rank % COLUMNS + (rank + 1) % COLUMNS;
}

static void check(RhomapStatus status) {
    if (status == RHOMAP_OK) return;
    fprintf(stderr, "rhomap: %s\n", rhomap_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

// A machine with one slot for each process. A host file may name a host many times.
static RhomapMachine *machine_of(Name *hosts, int size) {
    char *text = calloc(size, sizeof(Name) + sizeof " slots=1\n"), *end = text;
    for (int process = 0; process < size; process++) end += sprintf(end, "%s slots=1\n", hosts[process]);
    RhomapMachine *machine;
    check(rhomap_machine_parse(text, "hostfile", false, &machine));
    free(text);
    return machine;
}

static RhomapJob *job_of(int size) {
    size_t edges = (size_t)size * PEERS;
    uint32_t *sources = calloc(edges, sizeof *sources), *targets = calloc(edges, sizeof *targets);
    double *bytes = calloc(edges, sizeof *bytes);
    for (size_t edge = 0; edge < edges; edge++) {
        sources[edge] = edge / PEERS;
        targets[edge] = peer(edge / PEERS, size, edge % PEERS);
        bytes[edge] = BYTES[edge % PEERS];
    }
    RhomapJob *job;
    check(rhomap_job_from_edges(size, edges, sources, targets, bytes, NULL, &job));
    free(sources), free(targets), free(bytes);
    return job;
}

// Gives each rank to a process on the host that the plan names.
static void choose_ranks(Name *hosts, int size, int *ranks) {
    RhomapMachine *machine = machine_of(hosts, size);
    RhomapJob *job = job_of(size);
    RhomapPlan *plan;
    check(rhomap_plan(job, machine, NULL, &plan));

    int *rank_on_slot = calloc(size, sizeof *rank_on_slot);
    for (int rank = 0; rank < size; rank++) rank_on_slot[rhomap_plan_slots(plan)[rank]] = rank;
    // Slots count host by host.
    int slot = 0;
    for (size_t host = 0; host < rhomap_machine_host_count(machine); host++) {
        const char *name = rhomap_machine_host_name(machine, host);
        for (int process = 0; process < size; process++)
            if (strcmp(hosts[process], name) == 0) ranks[process] = rank_on_slot[slot++];
    }
    free(rank_on_slot);
    rhomap_plan_free(plan);
    rhomap_job_free(job);
    rhomap_machine_free(machine);
}

static MPI_Comm reorder(MPI_Comm old, const char *host) {
    int process, size, rank;
    MPI_Comm_rank(old, &process);
    MPI_Comm_size(old, &size);
    Name *hosts = process == 0 ? calloc(size, sizeof *hosts) : NULL;
    int *ranks = process == 0 ? calloc(size, sizeof *ranks) : NULL;
    MPI_Gather(host, sizeof(Name), MPI_CHAR, hosts, sizeof(Name), MPI_CHAR, 0, old);
    if (process == 0) choose_ranks(hosts, size, ranks);
    MPI_Scatter(ranks, 1, MPI_INT, &rank, 1, MPI_INT, 0, old);
    free(hosts), free(ranks);
    MPI_Comm reordered;
    MPI_Comm_split(old, 0, rank, &reordered);
    return reordered;
}

// Sends this host's name to each peer, and adds up the traffic that comes from another host.
static double bytes_between_hosts(MPI_Comm comm, const char *host) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    double bytes = 0;
    for (int which = 0; which < PEERS; which++) {
        Name sender;
        MPI_Sendrecv(host, sizeof(Name), MPI_CHAR, peer(rank, size, which), which, sender, sizeof(Name), MPI_CHAR,
                     MPI_ANY_SOURCE, which, comm, MPI_STATUS_IGNORE);
        if (strcmp(sender, host) != 0) bytes += BYTES[which];
    }
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, comm);
    return bytes;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, size, length;
    Name host = "";
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_processor_name(host, &length);
    if (size % COLUMNS != 0) {
        if (rank == 0) fprintf(stderr, "the number of ranks must be a multiple of %d\n", COLUMNS);
        MPI_Finalize();
        return 2;
    }
    MPI_Comm reordered = reorder(MPI_COMM_WORLD, host);
    double before = bytes_between_hosts(MPI_COMM_WORLD, host), after = bytes_between_hosts(reordered, host);
    if (rank == 0) printf("bytes between hosts: %.0f before, %.0f after\n", before, after);
    MPI_Comm_free(&reordered);
    return MPI_Finalize();
}
