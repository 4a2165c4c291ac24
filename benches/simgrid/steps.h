/* The main loop of the simulated programs: PROGRAM STEPS FLOPS_FILE BYTES [DIM...]
 * Line i of FLOPS_FILE holds what rank i computes in a step. A program defines the two functions below. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_AXES = 3 };

struct setup {
    int bytes, axes, dims[MAX_AXES];
    /* The ranks on a periodic grid, in their own order, and those in line with this one along each axis. */
    MPI_Comm grid, lines[MAX_AXES];
    /* Room for a step's messages. Its content does not matter, so the simulator shares it. */
    char *out, *in;
};

static int messages_at_once(const struct setup *setup);
static void exchange(struct setup *setup);

static double own_flops(const char *path, int rank) {
    double flops = 0;
    FILE *file = fopen(path, "r");
    for (int line = 0; line <= rank; line++)
        if (!file || fscanf(file, "%lf", &flops) != 1) MPI_Abort(MPI_COMM_WORLD, 2);
    fclose(file);
    return flops;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc < 5 || argc > 4 + MAX_AXES) MPI_Abort(MPI_COMM_WORLD, 2);
    struct setup setup = {.bytes = atoi(argv[3]), .axes = argc - 4};
    int rank, steps = atoi(argv[1]), periodic[MAX_AXES] = {1, 1, 1};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int axis = 0; axis < setup.axes; axis++) setup.dims[axis] = atoi(argv[4 + axis]);
    MPI_Cart_create(MPI_COMM_WORLD, setup.axes, setup.dims, periodic, 0, &setup.grid);
    size_t room = (size_t)setup.bytes * messages_at_once(&setup);
    setup.out = SMPI_SHARED_MALLOC(room);
    setup.in = SMPI_SHARED_MALLOC(room);
    double flops = own_flops(argv[2], rank);
    for (int axis = 0; axis < setup.axes; axis++) {
        int kept[MAX_AXES] = {0};
        kept[axis] = 1;
        MPI_Cart_sub(setup.grid, kept, &setup.lines[axis]);
    }

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int step = 0; step < steps; step++) {
        smpi_execute_flops(flops);
        exchange(&setup);
    }
    double own = MPI_Wtime() - start, longest;
    MPI_Reduce(&own, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("Simulation time %.9g\n", longest);
    SMPI_SHARED_FREE(setup.out);
    SMPI_SHARED_FREE(setup.in);
    return MPI_Finalize();
}
