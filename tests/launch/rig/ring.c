/* Rank r sends three messages of 1000 (r + 1) bytes to the next rank. */
#include <mpi.h>
#include <stdio.h>

int main(void) {
    static char out[64000], in[64000];
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < 3; round++)
        MPI_Sendrecv(out, 1000 * (rank + 1), MPI_BYTE, (rank + 1) % size, 0, in, sizeof in, MPI_BYTE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    if (rank == 0) puts("finished");
    return 0;
}
