/* An all-reduce of BYTES of doubles. The benchmark has SMPI do it by recursive doubling. */
#include "steps.h"

static int messages_at_once(const struct setup *setup) { return 1; }

static void exchange(struct setup *setup) {
    MPI_Allreduce(setup->out, setup->in, setup->bytes / sizeof(double), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}
