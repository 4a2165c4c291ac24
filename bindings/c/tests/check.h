// Assertions and a machine for the tests, which run from the repository's root.
#include <math.h>
#include <rhomap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                              \
    do {                                                                                              \
        if (!(condition)) {                                                                           \
            fprintf(stderr, "%s:%d: %s [%s]\n", __FILE__, __LINE__, #condition, rhomap_last_error()); \
            exit(1);                                                                                  \
        }                                                                                             \
    } while (0)
#define OK(call) CHECK((call) == RHOMAP_OK && !*rhomap_last_error())
#define FAILS(status, words, call) CHECK((call) == (status) && strstr(rhomap_last_error(), words))
#define COUNT(array) (sizeof(array) / sizeof *(array))

// 16 slots. Distances are 1 in a socket, 4 in a host, 20 under a leaf switch, and 50 beyond.
static const char CLUSTER[] = "[cost]\nsocket = 1\nnode = 4\nswitch = [20, 50]\n"
                              "[[nodes]]\nhosts = 'a[1-2]'\nswitch = 'top/a'\nsockets = 2\ncores_per_socket = 2\n"
                              "memory = '8 GiB'\n"
                              "[[nodes]]\nhosts = 'b[1-2]'\nswitch = 'top/b'\nsockets = 2\ncores_per_socket = 2\n"
                              "memory = '8 GiB'\ngpus = 2\nfeatures = ['fast', 'new']\n";
