// Times one call of the C interface for run.py, as driver.rs does for Rust.
#include <math.h>
#include <rhomap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"

enum Argument { SECONDS = 1, SIZE, CALL, TASKS, MACHINE, PLACEMENT, FORMAT, PRESET, OBJECTIVE, ARGUMENT_COUNT };

static char **given;
static RhomapJob *job;
static RhomapMachine *machine;
static RhomapOptions *options;
static RhomapPlan *known;
static void *arrays;
static size_t array_bytes;

static void check(RhomapStatus status) {
    if (status == RHOMAP_OK) return;
    fprintf(stderr, "%s\n", rhomap_last_error());
    exit(1);
}

static bool is(const char *call) { return strcmp(given[CALL], call) == 0; }

static void load(void) {
    options = rhomap_options_new();
    check(rhomap_options_set_preset(options, given[PRESET]));
    check(rhomap_options_set_objective(options, given[OBJECTIVE]));
    if (is("edges") || is("matrix")) {
        FILE *file = fopen(given[TASKS], "rb");
        if (!file || fseek(file, 0, SEEK_END)) exit(1);
        arrays = malloc(array_bytes = ftell(file));
        rewind(file);
        if (fread(arrays, array_bytes, 1, file) != 1) exit(1);
    } else if (*given[TASKS] && *given[MACHINE]) {
        check(rhomap_job_read(given[TASKS], NULL, &job));
        check(rhomap_machine_read(given[MACHINE], NULL, is("select"), &machine));
        if (is("write") || is("replan")) check(rhomap_evaluate_file(job, machine, given[PLACEMENT], options, &known));
    }
}

// Returns the result's text, if it has one.
static char *call(void) {
    size_t size = atol(given[SIZE]), edges = array_bytes / 16;
    uint32_t *ends = arrays;
    RhomapJob *new_job = NULL;
    RhomapMachine *new_machine = NULL;
    RhomapPlan *plan = NULL;
    char *text = NULL;
    if (is("tasks")) check(rhomap_job_read(given[TASKS], NULL, &new_job));
    if (is("edges"))
        check(rhomap_job_from_edges(size, edges, ends, ends + edges, (double *)arrays + edges, NULL, &new_job));
    if (is("matrix")) check(rhomap_job_from_matrix(sqrt(size), arrays, NULL, &new_job));
    if (is("machine")) check(rhomap_machine_read(given[MACHINE], NULL, false, &new_machine));
    if (is("plan")) check(rhomap_plan(job, machine, options, &plan));
    if (is("eval")) check(rhomap_evaluate_file(job, machine, given[PLACEMENT], options, &plan));
    if (is("select")) check(rhomap_select(job, machine, options, &plan));
    if (is("replan")) check(rhomap_replan(job, machine, known, SIZE_MAX, -1, options, &plan));
    if (plan || known) check(rhomap_plan_text(plan ? plan : known, given[FORMAT], &text));
    rhomap_plan_free(plan);
    rhomap_machine_free(new_machine);
    rhomap_job_free(new_job);
    return text;
}

int main(int argc, char **argv) {
    if (argc != ARGUMENT_COUNT) return 2;
    given = argv;
    load();
    char *text = NULL;
    double began = now(), least = INFINITY;
    do {
        rhomap_text_free(text);
        double start = now();
        text = call();
        least = fmin(least, now() - start);
    } while (now() - began < atof(given[SECONDS]));
    fprintf(stderr, "%.9f\n", least);
    fputs(text ? text : "", stdout);
}
