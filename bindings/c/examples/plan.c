// Plans a traffic file on a machine file, and prints each task's host and first CPU.
#include <rhomap.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s TASKS MACHINE\n", argv[0]);
        return 2;
    }
    RhomapJob *job = NULL;
    RhomapMachine *machine = NULL;
    RhomapPlan *plan = NULL;
    int failed = rhomap_job_read(argv[1], NULL, &job) || rhomap_machine_read(argv[2], NULL, false, &machine) ||
                 rhomap_plan(job, machine, NULL, &plan);
    if (failed) {
        fprintf(stderr, "error: %s\n", rhomap_last_error());
    } else {
        RhomapSeat seat;
        for (size_t task = 0; rhomap_plan_seat(plan, task, &seat) == RHOMAP_OK; task++)
            printf("task %zu: %s, CPU %u\n", task, seat.host, seat.cpus[0]);
        printf("cost %.17g\n", rhomap_plan_cost(plan));
    }
    rhomap_plan_free(plan);
    rhomap_machine_free(machine);
    rhomap_job_free(job);
    return failed;
}
