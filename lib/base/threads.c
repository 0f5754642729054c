#include "base/threads.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Stages follow each other within microseconds, and waking a sleeper takes longer than that. */
enum {
    SPINS_BEFORE_SLEEP = 16000,
    SPINS_BETWEEN_YIELDS =
        1024 /* On a busy machine, the thread that we wait for may need our core. */
};

typedef struct worker {
    pcs_pool *pool;
    pthread_t thread;
    size_t index;
} worker;

/* Each thread starts on its own run of chunks, and then helps the others. From stage to stage it so
 * meets the data that its own cache holds, and threads seldom wait on one fresh page. */
typedef struct share {
    _Alignas(64) atomic_size_t next;
    size_t end;
} share;

typedef struct loop {
    pcsem_context *context;
    pcs_task task;
    void *job;
    size_t count;
    size_t chunk_size;
    share *shares;
    size_t share_count;
    atomic_uint_least64_t failure; /* The least chunk << 8 | status, or all ones. */
} loop;

struct pcs_pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted;
    pthread_cond_t work_left;
    worker *workers;
    size_t worker_count;
    share *shares;
    loop *open_loop; /* Workers may join it. Under the lock. */
    bool stopping;   /* Under the lock. */
    atomic_size_t generation;
    atomic_size_t joined;
    atomic_bool busy;
};

size_t pcs_available_cores(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        cores = CPU_COUNT(&allowed);
    }
#endif
    return (size_t)PCS_MIN(PCS_MAX(cores, 1), PCSEM_MAX_THREADS);
}

static void relax(int spins) {
    if (spins % SPINS_BETWEEN_YIELDS == SPINS_BETWEEN_YIELDS - 1) {
        sched_yield();
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void record_failure(loop *work, size_t chunk, pcsem_status status) {
    uint_least64_t failure = (uint_least64_t)chunk << 8 | (uint8_t)status;
    uint_least64_t seen = atomic_load(&work->failure);
    while (failure < seen && !atomic_compare_exchange_weak(&work->failure, &seen, failure)) {
    }
}

/* Chunks before a failure still run, so that the first one to fail is found. */
static void run_share(loop *work, share *own, size_t worker_index) {
    for (;;) {
        size_t chunk = atomic_fetch_add(&own->next, 1);
        if (chunk >= own->end || chunk > atomic_load(&work->failure) >> 8) {
            return;
        }
        size_t begin = chunk * work->chunk_size;
        pcs_span span = {begin, PCS_MIN(begin + work->chunk_size, work->count), chunk,
                         worker_index};
        pcsem_status status = pcs_poll_cancel(work->context);
        if (status == PCSEM_OK) {
            status = work->task(work->job, span);
        }
        if (status != PCSEM_OK) {
            record_failure(work, chunk, status);
        }
    }
}

static void run_chunks(loop *work, size_t worker_index) {
    for (size_t i = 0; i < work->share_count; i++) {
        run_share(work, &work->shares[(worker_index + i) % work->share_count], worker_index);
    }
}

static void *serve(void *argument) {
    worker *self = argument;
    pcs_pool *pool = self->pool;
    size_t served = 0;
    for (;;) {
        for (int i = 0; i < SPINS_BEFORE_SLEEP && atomic_load(&pool->generation) == served; i++) {
            relax(i);
        }
        pthread_mutex_lock(&pool->lock);
        while (atomic_load(&pool->generation) == served) {
            pthread_cond_wait(&pool->work_posted, &pool->lock);
        }
        served = atomic_load(&pool->generation);
        loop *work = pool->open_loop;
        bool stopping = pool->stopping;
        if (work) {
            atomic_fetch_add(&pool->joined, 1);
        }
        pthread_mutex_unlock(&pool->lock);
        if (stopping) {
            return NULL;
        }
        if (work) {
            run_chunks(work, self->index);
            pthread_mutex_lock(&pool->lock);
            atomic_fetch_sub(&pool->joined, 1);
            pthread_cond_signal(&pool->work_left);
            pthread_mutex_unlock(&pool->lock);
        }
    }
}

static void post(pcs_pool *pool, loop *work) {
    pthread_mutex_lock(&pool->lock);
    pool->open_loop = work;
    pool->stopping = !work;
    atomic_fetch_add(&pool->generation, 1);
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
}

static void close_loop(pcs_pool *pool) {
    for (int i = 0; i < SPINS_BEFORE_SLEEP && atomic_load(&pool->joined) > 0; i++) {
        relax(i);
    }
    pthread_mutex_lock(&pool->lock);
    pool->open_loop = NULL;
    while (atomic_load(&pool->joined) > 0) {
        pthread_cond_wait(&pool->work_left, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

pcsem_status pcs_parallel(pcsem_context *context, size_t count, size_t chunk_size, pcs_task task,
                          void *job) {
    pcs_pool *pool = context->pool;
    share whole;
    loop work = {context, task, job, count, PCS_MAX(chunk_size, (size_t)1), &whole, 1, UINT64_MAX};
    bool shared =
        pool->worker_count > 0 && count > work.chunk_size && !atomic_exchange(&pool->busy, true);
    if (shared) {
        work.shares = pool->shares;
        work.share_count = pool->worker_count + 1;
    }
    size_t chunks = pcs_chunks(count, work.chunk_size);
    for (size_t i = 0; i < work.share_count; i++) {
        atomic_init(&work.shares[i].next, pcs_chunks(chunks * i, work.share_count));
        work.shares[i].end = pcs_chunks(chunks * (i + 1), work.share_count);
    }
    if (shared) {
        post(pool, &work);
    }
    run_chunks(&work, 0);
    if (shared) {
        close_loop(pool);
        atomic_store(&pool->busy, false);
    }
    uint_least64_t failure = atomic_load(&work.failure);
    return failure == UINT64_MAX ? PCSEM_OK : (pcsem_status)(failure & 0xff);
}

bool pcs_on_pool_thread(const pcsem_context *context) {
    for (size_t i = 0; i < context->pool->worker_count; i++) {
        if (pthread_equal(context->pool->workers[i].thread, pthread_self())) {
            return true;
        }
    }
    return false;
}

bool pcs_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument) {
    sigset_t all;
    sigset_t host;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &host);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &host, NULL);
    return started;
}

pcsem_status pcs_pool_start(pcsem_context *context) {
    pcs_pool *pool = NULL;
    PCS_NEW_ZEROED(context, &context->arena, pool, 1);
    PCS_NEW(context, &context->arena, pool->workers, context->options.threads - 1);
    PCS_NEW(context, &context->arena, pool->shares, context->options.threads);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->work_left, NULL);
    context->pool = pool;

    while (pool->worker_count + 1 < context->options.threads) {
        worker *next = &pool->workers[pool->worker_count];
        *next = (worker){.pool = pool, .index = pool->worker_count + 1};
        if (!pcs_start_thread(&next->thread, serve, next)) {
            break; /* Fewer threads give the same results. */
        }
        pool->worker_count++;
    }

    context->options.threads = pool->worker_count + 1;
    return PCSEM_OK;
}

void pcs_pool_stop(pcsem_context *context) {
    pcs_pool *pool = context->pool;
    if (!pool) {
        return;
    }
    post(pool, NULL);
    for (size_t i = 0; i < pool->worker_count; i++) {
        pthread_join(pool->workers[i].thread, NULL);
    }
    pthread_cond_destroy(&pool->work_left);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
}
