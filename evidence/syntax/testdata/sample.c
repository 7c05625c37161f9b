#include <stdio.h>

#define LIMIT 10
#define TWICE(n) ((n) * 2)

/* A cart. */
typedef struct {
    int count;
    int (*price)(int);
} cart;

enum state { OPEN, PAID = 2 };

static const char *names[] = {
    "open", "paid",
};

struct item *find(cart *c);

// total is in cents.
static struct item *
total(cart *c)
{
    int local = 0;
    return find(c);
}
