// Times the C interface for run.py: time_plan FOLDER TASKS REPEATS.
#include <math.h>
#include <rhomap.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum Source { LOADED, ARRAYS, FILE_ON_DISK };

static void check(RhomapStatus status) {
    if (status == RHOMAP_OK) return;
    fprintf(stderr, "%s\n", rhomap_last_error());
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(int argc, char **argv) {
    FILE *file = argc == 4 && chdir(argv[1]) == 0 ? fopen("edges.bin", "rb") : NULL;
    if (!file || fseek(file, 0, SEEK_END)) return 2;
    size_t tasks = atol(argv[2]), edges = ftell(file) / 12;
    uint32_t *words = malloc(12 * edges);
    double *bytes = malloc(edges * sizeof *bytes);
    rewind(file);
    if (fread(words, 12, edges, file) != edges) return 2;
    for (size_t edge = 0; edge < edges; edge++) bytes[edge] = words[2 * edges + edge];

    RhomapMachine *machine;
    RhomapJob *loaded;
    RhomapOptions *options = rhomap_options_new();
    check(rhomap_options_set_preset(options, "fast"));
    check(rhomap_machine_read("machine.toml", NULL, false, &machine));
    check(rhomap_job_from_edges(tasks, edges, words, words + edges, bytes, NULL, &loaded));
    for (enum Source source = LOADED; source <= FILE_ON_DISK; source++) {
        double best = INFINITY, cost = 0;
        for (int repeat = 0; repeat < atoi(argv[3]); repeat++) {
            double start = now();
            RhomapJob *job = NULL;
            RhomapPlan *plan;
            if (source == ARRAYS) check(rhomap_job_from_edges(tasks, edges, words, words + edges, bytes, NULL, &job));
            if (source == FILE_ON_DISK) check(rhomap_job_read("tasks.csv", NULL, &job));
            check(rhomap_plan(job ? job : loaded, machine, options, &plan));
            cost = rhomap_plan_cost(plan);
            rhomap_plan_free(plan);
            rhomap_job_free(job);
            best = fmin(best, now() - start);
        }
        printf("%.9f %.17g\n", best, cost);
    }
}
