#define LIMIT \
    10

/* A cart. */
typedef struct {
    int count;
    BIT(paid);
    int (*price)(int);
} cart;

enum state { OPEN, PAID = 2 };

static struct item items[] = {
    {1}, {2},
};

EXTERN int find(cart *c);

#ifdef WIDE
static int UNUSED CALL total(cart *c, int wide) {
#else
static int UNUSED CALL total(cart *c) {
#endif
    EACH(item, c) {
        count("}");
    }
}

/* The last. */
struct item *
last(void)
{
#if A
    if (a) {
#else
    if (b) {
#endif
    }
}
