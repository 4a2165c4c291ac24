/* A halo exchange: BYTES to both neighbours along each axis. */
#include "steps.h"

static int messages_at_once(const struct setup *setup) { return 2 * setup->axes; }

static void exchange(struct setup *setup) {
    MPI_Request requests[4 * MAX_AXES];
    for (int face = 0; face < 2 * setup->axes; face++) {
        int from, to;
        size_t offset = (size_t)face * setup->bytes;
        MPI_Cart_shift(setup->grid, face / 2, face % 2 ? 1 : -1, &from, &to);
        MPI_Irecv(setup->in + offset, setup->bytes, MPI_BYTE, from, face, setup->grid, &requests[2 * face]);
        MPI_Isend(setup->out + offset, setup->bytes, MPI_BYTE, to, face, setup->grid, &requests[2 * face + 1]);
    }
    MPI_Waitall(4 * setup->axes, requests, MPI_STATUSES_IGNORE);
}
