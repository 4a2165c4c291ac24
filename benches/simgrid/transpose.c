/* The transposes of a parallel FFT: an all-to-all of BYTES along each axis in turn. */
#include "steps.h"

static int messages_at_once(const struct setup *setup) {
    int longest = 0;
    for (int axis = 0; axis < setup->axes; axis++)
        if (setup->dims[axis] > longest) longest = setup->dims[axis];
    return longest;
}

static void exchange(struct setup *setup) {
    for (int axis = 0; axis < setup->axes; axis++)
        MPI_Alltoall(setup->out, setup->bytes, MPI_BYTE, setup->in, setup->bytes, MPI_BYTE, setup->lines[axis]);
}
