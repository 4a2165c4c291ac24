// Every call, against answers that are worked out by hand. The one argument is a scratch file.
#include "check.h"
#include <pthread.h>

static RhomapMachine *cluster;

// Tasks 0 and 2 talk much, as do 1 and 3. The best cost is 100 + 100 + 2 * 4.
static RhomapJob *two_pairs(void) {
    RhomapJob *job;
    OK(rhomap_job_from_edges(4, 5, (uint32_t[]){0, 2, 1, 0, 2}, (uint32_t[]){2, 0, 3, 1, 3},
                             (double[]){60, 40, 100, 1, 1}, NULL, &job));
    return job;
}

static RhomapPlan *planned(RhomapJob *job, const RhomapMachine *machine) {
    RhomapPlan *plan;
    OK(rhomap_plan(job, machine, NULL, &plan));
    rhomap_job_free(job);
    return plan;
}

static void machines(void) {
    CHECK(rhomap_machine_host_count(cluster) == 4 && rhomap_machine_slot_count(cluster) == 16);
    CHECK(!strcmp(rhomap_machine_host_name(cluster, 2), "b1") && !rhomap_machine_host_name(cluster, 4));
    CHECK(rhomap_machine_distance(cluster, 0, 4) == 20 && isnan(rhomap_machine_distance(cluster, 0, 16)));
    RhomapSlot slot;
    OK(rhomap_machine_slot(cluster, 7, &slot));
    CHECK(slot.host == 1 && slot.core == 3 && slot.socket == 1 && slot.cpu_count == 1 && slot.cpus[0] == 3);
    FAILS(RHOMAP_INVALID, "slot 16", rhomap_machine_slot(cluster, 16, &slot));

    RhomapMachine *part;
    OK(rhomap_machine_subset(cluster, "a2,b[2]", &part));
    CHECK(rhomap_machine_slot_count(part) == 8 && rhomap_machine_distance(part, 0, 4) == 50);
    rhomap_machine_free(part);
    FAILS(RHOMAP_INVALID, "c1", rhomap_machine_subset(cluster, "c1", &part));
    CHECK(!part);
    OK(rhomap_machine_parse("NodeName=n1 CPUAlloc=3 CPUTot=4 State=MIXED\nNodeName=n2 CPUTot=4 State=IDLE", NULL, true,
                            &part));
    RhomapPlan *plan = planned(two_pairs(), part);
    CHECK(!strcmp(rhomap_plan_hostlist(plan), "n2"));
    rhomap_plan_free(plan);
    rhomap_machine_free(part);
    FAILS(RHOMAP_PARSE, ":2:", rhomap_machine_parse("[[nodes]]\nhost = 'a'\n", "toml", false, &part));
    FAILS(RHOMAP_IO, "no-such.toml", rhomap_machine_read("no-such.toml", NULL, false, &part));
    FAILS(RHOMAP_INVALID, "hostfile", rhomap_machine_parse("a", "hosts", false, &part));
}

static void jobs(const char *scratch) {
    RhomapJob *job;
    RhomapPlan *plan = planned(two_pairs(), cluster);
    CHECK(rhomap_plan_cost(plan) == 208 && rhomap_plan_task_count(plan) == 4 && isnan(rhomap_plan_step_seconds(plan)));
    OK(rhomap_job_from_matrix(4, (double[]){9, 1, 60, 0, 0, 0, 0, 100, 40, 0, 0, 1, 0, 0, 0, 0}, NULL, &job));
    RhomapPlan *same = planned(job, cluster);
    CHECK(rhomap_plan_cost(same) == 208 && !memcmp(rhomap_plan_slots(plan), rhomap_plan_slots(same), 16));
    rhomap_plan_free(same);
    rhomap_plan_free(plan);

    FILE *file = fopen(scratch, "w");
    CHECK(file && fputs("1,2,5\n2,0,1\n0,1,7\n", file) >= 0 && !fclose(file));
    OK(rhomap_job_read(scratch, "csv", &job));
    CHECK(rhomap_job_task_count(job) == 3 && strstr(rhomap_last_note(0), "edge list") && !rhomap_last_note(1));
    rhomap_job_free(job);

    uint32_t ends[] = {0, 1};
    FAILS(RHOMAP_INVALID, "sources is NULL", rhomap_job_from_edges(2, 1, NULL, ends, NULL, NULL, &job));
    FAILS(RHOMAP_INVALID, "task 1", rhomap_job_from_edges(1, 1, ends, ends + 1, NULL, NULL, &job));
    FAILS(RHOMAP_INVALID, "NaN", rhomap_job_from_edges(2, 1, ends, ends + 1, (double[]){NAN}, NULL, &job));
    FAILS(RHOMAP_INVALID, "load", rhomap_job_from_edges(2, 0, NULL, NULL, NULL, (double[]){1, -1}, &job));
    FAILS(RHOMAP_INVALID, "limit", rhomap_job_from_edges(2, -1, ends, ends, NULL, NULL, &job));
    FAILS(RHOMAP_INVALID, "UTF-8", rhomap_job_pattern("\xff", &job));
    FAILS(RHOMAP_INVALID, "out is NULL", rhomap_job_pattern("ring:4", NULL));
}

static void evaluating_and_writing(const char *scratch) {
    RhomapJob *job = two_pairs();
    RhomapPlan *plan, *back;
    OK(rhomap_evaluate(job, cluster, (uint32_t[]){0, 0, 4, 8}, 4, NULL, &plan));
    CHECK(rhomap_plan_cost(plan) == 100 * 20 + 100 * 50 + 50 && rhomap_plan_breach(plan, 0));
    char *text;
    OK(rhomap_plan_text(plan, "map", &text));
    CHECK(!strcmp(text, "0\n0\n4\n8\n") && !strcmp(rhomap_plan_hostlist(plan), "a[1-2],b1"));
    rhomap_text_free(text);
    OK(rhomap_plan_write(plan, "json", scratch));
    FAILS(RHOMAP_INVALID, "share", rhomap_plan_write(plan, "rankfile", scratch));
    OK(rhomap_evaluate_file(job, cluster, scratch, NULL, &back));
    CHECK(rhomap_plan_cost(back) == rhomap_plan_cost(plan));
    rhomap_plan_free(back);
    rhomap_plan_free(plan);
    FAILS(RHOMAP_INVALID, "3 tasks", rhomap_evaluate(job, cluster, (uint32_t[]){0, 1, 2}, 3, NULL, &plan));
    rhomap_job_free(job);
}

static void constraints(void) {
    RhomapJob *job = two_pairs();
    RhomapConstraint first = {.tasks = (uint32_t[]){0}, .task_count = 1, .cpus = 2, .gpus = 1, .features = "fast, new"};
    RhomapConstraint pinned = {.tasks = (uint32_t[]){1}, .task_count = 1, .hosts = "a2", .core = &(uint32_t){3}};
    OK(rhomap_job_constrain(job, &first));
    OK(rhomap_job_constrain(job, &pinned));
    OK(rhomap_job_constrain(job, &(RhomapConstraint){.apart = "host"}));
    FAILS(RHOMAP_INVALID, "socket", rhomap_job_constrain(job, &(RhomapConstraint){.together = "rack"}));
    RhomapPlan *plan, *none;
    RhomapSeat seat;
    OK(rhomap_plan(job, cluster, NULL, &plan));

    // The plan keeps the job as it was.
    OK(rhomap_job_constrain(job, &(RhomapConstraint){.memory = 9ull << 30, .spill = true}));
    FAILS(RHOMAP_INFEASIBLE, "memory", rhomap_plan(job, cluster, NULL, &none));
    rhomap_job_free(job);
    OK(rhomap_plan_seat(plan, 0, &seat));
    CHECK(seat.host[0] == 'b' && seat.slot_count == 2 && seat.cpu_count == 2 && seat.gpu_count == 1);
    CHECK(rhomap_plan_slots(plan)[1] == 7 && !strcmp(rhomap_plan_hostlist(plan), "a[1-2],b[1-2]"));
    CHECK(!rhomap_plan_breach(plan, 0));
    rhomap_plan_free(plan);
}

static void selecting_and_replanning(void) {
    RhomapJob *job = two_pairs();
    RhomapMachine *free_part, *survivors;
    RhomapPlan *running, *mended;
    OK(rhomap_machine_without_slots(cluster, (uint32_t[]){0, 5, 15}, 3, &free_part));
    OK(rhomap_select(job, free_part, NULL, &running));
    CHECK(!strcmp(rhomap_plan_hostlist(running), "b1") && rhomap_plan_cost(running) == 208);
    OK(rhomap_replan(job, free_part, running, SIZE_MAX, -1, NULL, &mended));
    CHECK(rhomap_plan_move_count(mended) == 0);
    rhomap_plan_free(mended);
    rhomap_machine_free(free_part);

    OK(rhomap_machine_subset(cluster, "a2,b2", &survivors));
    FAILS(RHOMAP_INFEASIBLE, "4 tasks must move", rhomap_replan(job, survivors, running, 3, -1, NULL, &mended));
    OK(rhomap_replan(job, survivors, running, 4, 0, NULL, &mended));
    RhomapMove move;
    OK(rhomap_plan_move(mended, 3, &move));
    CHECK(rhomap_plan_move_count(mended) == 4 && move.task == 3 && move.forced && rhomap_plan_cost(mended) == 208);
    rhomap_plan_free(mended);
    rhomap_plan_free(running);
    rhomap_machine_free(survivors);
    rhomap_job_free(job);
}

static void predicted_time(void) {
    RhomapMachine *machine;
    RhomapOptions *options = rhomap_options_new();
    RhomapJob *job = two_pairs();
    RhomapPlan *plan;
    OK(rhomap_machine_read("topologies/mixed-tree.toml", NULL, false, &machine));
    OK(rhomap_job_set_timing(job, 10, 1.8));
    OK(rhomap_options_set_objective(options, "time"));
    OK(rhomap_options_set_preset(options, "fast"));
    OK(rhomap_plan(job, machine, options, &plan));
    // The fastest cores have speed 1.8, and the messages are tiny.
    CHECK(fabs(rhomap_plan_step_seconds(plan) - 1) < 1e-3);
    rhomap_machine_free(machine);
    rhomap_options_free(options);
    rhomap_job_free(job);
    rhomap_plan_free(plan);
}

typedef struct {
    const RhomapJob *job;
    const RhomapOptions *options;
    RhomapPlan *plan;
} Call;

static void *call(void *argument) {
    Call *it = argument;
    CHECK(!*rhomap_last_error());
    OK(rhomap_plan(it->job, cluster, it->options, &it->plan));
    CHECK(!rhomap_plan_breach(it->plan, 0));
    return NULL;
}

// Three threads share the job, the machine and the options.
static void in_threads(const char *pattern, const RhomapOptions *options, bool cancel) {
    RhomapJob *job;
    RhomapPlan *none;
    OK(rhomap_job_pattern(pattern, &job));
    FAILS(RHOMAP_INVALID, "machine is NULL", rhomap_plan(job, NULL, NULL, &none));
    Call calls[] = {{job, options, NULL}, {job, options, NULL}, {job, options, NULL}};
    pthread_t threads[COUNT(calls)];
    for (size_t i = 0; i < COUNT(calls); i++) CHECK(!pthread_create(&threads[i], NULL, call, &calls[i]));
    if (cancel) rhomap_options_cancel(options);
    for (size_t i = 0; i < COUNT(calls); i++) CHECK(!pthread_join(threads[i], NULL));
    CHECK(strstr(rhomap_last_error(), "machine is NULL"));
    CHECK(cancel || rhomap_plan_cost(calls[0].plan) == rhomap_plan_cost(calls[2].plan));
    for (size_t i = 0; i < COUNT(calls); i++) rhomap_plan_free(calls[i].plan);
    rhomap_job_free(job);
}

static void threads_and_stopping(void) {
    RhomapOptions *options = rhomap_options_new();
    OK(rhomap_options_set_preset(options, "fast"));
    OK(rhomap_options_set_threads(options, 2));
    in_threads("star:100", options, false);
    OK(rhomap_options_set_preset(options, "strong"));
    FAILS(RHOMAP_INVALID, "deadline", rhomap_options_set_deadline(options, -1));
    OK(rhomap_options_set_deadline(options, 0));
    in_threads("star:2000", options, false);
    OK(rhomap_options_set_deadline(options, INFINITY));
    in_threads("star:2000", options, true);
    rhomap_options_free(options);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && strchr(rhomap_version(), '.'));
    OK(rhomap_machine_parse(CLUSTER, NULL, false, &cluster));
    machines();
    jobs(argv[1]);
    evaluating_and_writing(argv[1]);
    constraints();
    selecting_and_replanning();
    predicted_time();
    threads_and_stopping();
    rhomap_machine_free(cluster);
}
