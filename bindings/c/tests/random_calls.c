// Seeded calls with good, bad and NULL arguments, in any order: random_calls SEED COUNT.
// None may crash or panic, each failure has a message, and each plan is valid.
#include "check.h"

enum { POOL = 4, MOST = 12 };

static uint64_t state;
static RhomapMachine *machines[POOL];
static RhomapJob *jobs[POOL];
static RhomapOptions *options[POOL];
static RhomapPlan *plans[POOL];
static size_t outcomes[RHOMAP_INTERNAL + 1], plans_made;

static size_t below(size_t limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

#define PICK(type, ...) ((type[]){__VA_ARGS__}[below(COUNT(((type[]){__VA_ARGS__})))])
#define RARELY(bad, good) (below(12) ? (good) : (bad))
#define ANY(pool) RARELY(NULL, pool[below(POOL)])
#define TEXT(...) RARELY(PICK(const char *, NULL, "", "\xff", "a[", "%s\n"), PICK(const char *, __VA_ARGS__))
#define SCOPE (below(4) ? NULL : TEXT("numa", "socket", "host", "switch"))
// Puts a new object in the place of an old one, which plans may still refer to.
#define KEEP(pool, made, release) \
    do {                          \
        size_t at = below(POOL);  \
        if (!(made)) break;       \
        release(pool[at]);        \
        pool[at] = (made);        \
    } while (0)

static double odd_number(void) { return PICK(double, -1, NAN, INFINITY, -INFINITY, 1e300, 1e100, 1e-320, -0.0); }
static double number(void) { return RARELY(odd_number(), PICK(double, 0, 0.03, 1, 2, 1000)); }
static uint32_t small(size_t limit) { return RARELY(PICK(uint32_t, 16, 1u << 31, UINT32_MAX), below(limit)); }

static bool done(RhomapStatus status) {
    CHECK(status < RHOMAP_INTERNAL && (status == RHOMAP_OK) == !*rhomap_last_error());
    outcomes[status]++;
    return status == RHOMAP_OK;
}

// Arrays are always as long as is claimed, unless the claim is past every limit.
static const uint32_t *fill_indices(uint32_t *array, size_t limit) {
    for (size_t i = 0; i < MOST; i++) array[i] = below(limit);
    array[below(MOST)] = small(limit);
    return RARELY(NULL, array);
}

static const double *fill_numbers(double *array, size_t count) {
    for (size_t i = 0; i < count; i++) array[i] = below(4);
    array[below(count)] = number();
    return below(4) ? array : NULL;
}

static size_t length(size_t good) { return RARELY(PICK(size_t, 0, SIZE_MAX, (size_t)1 << 40), good); }

static void make_machine(void) {
    RhomapMachine *made = NULL;
    uint32_t slots[MOST];
    switch (below(4)) {
    case 0: done(rhomap_machine_subset(ANY(machines), TEXT("a1", "a[1-2]", "a2,b[1-2]"), &made)); break;
    case 1:
        done(rhomap_machine_without_slots(ANY(machines), fill_indices(slots, 8), length(below(MOST)), &made));
        break;
    default:
        done(rhomap_machine_parse(TEXT(CLUSTER, CLUSTER, "a1 slots=3\na2", "torus2D 3 2", "tleaf 2 2 9 3 1"),
                                  below(4) ? NULL : TEXT("toml", "tgt", "hwloc", "slurm"), below(2),
                                  RARELY(NULL, &made)));
    }
    KEEP(machines, made, rhomap_machine_free);
}

static void make_job(void) {
    RhomapJob *made = NULL;
    uint32_t sources[MOST], targets[MOST];
    double bytes[MOST * MOST], loads[MOST];
    size_t tasks = 1 + below(MOST);
    switch (below(4)) {
    case 0: done(rhomap_job_pattern(TEXT("ring:5", "stencil:2x3", "star:0", "alltoall:99999999"), &made)); break;
    case 1:
        done(rhomap_job_from_matrix(length(tasks), fill_numbers(bytes, tasks * tasks), fill_numbers(loads, tasks),
                                    &made));
        break;
    default:
        done(rhomap_job_from_edges(length(tasks), length(below(MOST)), fill_indices(sources, tasks),
                                   fill_indices(targets, tasks), fill_numbers(bytes, MOST), fill_numbers(loads, tasks),
                                   RARELY(NULL, &made)));
    }
    KEEP(jobs, made, rhomap_job_free);
}

static void change_job(void) {
    uint32_t tasks[MOST], core = small(4);
    RhomapConstraint constraint = {
        .tasks = fill_indices(tasks, 3),
        .task_count = length(below(4)),
        .cpus = below(3) ? 0 : small(4),
        .gpus = below(4) ? 0 : small(3),
        .memory = below(4) ? 0 : PICK(uint64_t, 1, 1 << 30, 3ull << 30, UINT64_MAX),
        .spill = below(2),
        .features = below(6) ? NULL : TEXT("fast", "fast,new", "old"),
        .hosts = below(6) ? NULL : TEXT("a1", "a[1-2]", "b2"),
        .core = below(6) ? NULL : &core,
        .together = SCOPE,
        .apart = SCOPE,
    };
    done(RARELY(rhomap_job_set_timing(ANY(jobs), small(9), number()),
                rhomap_job_constrain(ANY(jobs), RARELY(NULL, &constraint))));
}

static void change_options(void) {
    RhomapOptions *it = ANY(options), *made = NULL;
    switch (below(12)) {
    case 0: done(rhomap_options_set_preset(it, TEXT("fast", "DEFAULT"))); break;
    case 1: done(rhomap_options_set_objective(it, TEXT("cost", "cost", "time"))); break;
    case 2: done(rhomap_options_set_imbalance(it, number())); break;
    case 3: done(rhomap_options_set_seed(it, state)); break;
    case 4: done(rhomap_options_set_threads(it, length(below(3)))); break;
    case 5: done(rhomap_options_set_spread(it, below(2))); break;
    case 6: done(rhomap_options_set_deadline(it, number())); break;
    case 7: rhomap_options_cancel(it); break;
    default: done(rhomap_options_set_preset(made = rhomap_options_new(), "fast"));
    }
    KEEP(options, made, rhomap_options_free);
}

static void make_plan(void) {
    const RhomapJob *job = ANY(jobs);
    const RhomapMachine *machine = ANY(machines);
    RhomapPlan *made = NULL, **out = RARELY(NULL, &made);
    uint32_t slots[MOST];
    size_t tasks = rhomap_job_task_count(job), kind = below(5);
    done(kind == 0   ? rhomap_evaluate(job, machine, fill_indices(slots, 4), length(tasks), ANY(options), out)
         : kind == 1 ? rhomap_select(job, machine, ANY(options), out)
         : kind == 2
             ? rhomap_replan(job, machine, ANY(plans), below(2) ? SIZE_MAX : small(9), number(), ANY(options), out)
             : rhomap_plan(job, machine, ANY(options), out));
    if (!made) return;
    plans_made++;
    CHECK(rhomap_plan_task_count(made) == tasks && rhomap_plan_cost(made) >= 0);
    CHECK(kind == 0 || !rhomap_plan_breach(made, 0));
    for (size_t task = 0; task < tasks; task++)
        CHECK(rhomap_plan_slots(made)[task] < rhomap_machine_slot_count(machine));
    KEEP(plans, made, rhomap_plan_free);
}

static void inspect(void) {
    const RhomapPlan *plan = ANY(plans);
    const RhomapMachine *machine = ANY(machines);
    RhomapSeat seat;
    RhomapSlot slot;
    RhomapMove move;
    char *text = NULL;
    if (done(rhomap_plan_seat(plan, small(MOST), &seat))) CHECK(*seat.host && seat.cpus[seat.cpu_count - 1] < 99);
    if (done(rhomap_plan_move(plan, small(3), &move))) CHECK(move.task < rhomap_plan_task_count(plan));
    if (done(rhomap_machine_slot(machine, small(16), &slot))) CHECK(*rhomap_machine_host_name(machine, slot.host));
    CHECK(!(rhomap_machine_distance(machine, small(16), small(16)) < 0) && !plan == !rhomap_plan_hostlist(plan));
    const char *format = TEXT("table", "json", "csv", "map", "rankfile", "hydra", "slurm", "cray", "html", "shares");
    if (done(rhomap_plan_text(plan, format, &text))) CHECK(*text);
    rhomap_text_free(text);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    state = strtoull(argv[1], NULL, 10);
    void (*const steps[])(void) = {make_machine,   make_job,  make_job,  change_job,
                                   change_options, make_plan, make_plan, inspect};
    size_t count = strtoull(argv[2], NULL, 10);
    for (size_t step = 0; step < count; step++) steps[below(COUNT(steps))]();
    for (size_t at = 0; at < POOL; at++) {
        rhomap_machine_free(machines[at]);
        rhomap_job_free(jobs[at]);
        rhomap_options_free(options[at]);
        rhomap_plan_free(plans[at]);
    }
    CHECK(plans_made > count / 50 && outcomes[RHOMAP_INFEASIBLE] && outcomes[RHOMAP_INVALID] && outcomes[RHOMAP_PARSE]);
}
