/* The built-in back ends. */
#include "infer/backends.h"

#include "infer/exact.h"
#include "infer/lp.h"
#include "infer/qpbo.h"
#include "infer/rules.h"
#include "infer/solve.h"

static pcsem_status solve_by_method(void *user, pcsem_context *context, pcsem_mrf_scratch *scratch,
                                    const pcsem_mrf *problem, const pcsem_mrf_options *options,
                                    pcsem_mrf_result *result) {
    const pcs_method *method = user;
    return pcs_solve_as_field(context, scratch->arena, *method, problem, options, result);
}

static const struct {
    const char *name;
    pcs_method method;
} builtins[] = {
    {"trws", {.solve = pcs_trws, .gives_beliefs = true}},
    {"qpbo", {.solve = pcs_qpbo, .binary_only = true, .solve_any_number = pcs_qpbo_any_number}},
#if PCS_WITH_GLPK
    {"lp", {.solve = pcs_lp}},
    {"mip", {.solve = pcs_mip}},
#endif
    {"exact", {.solve = pcs_exact}},
};

pcsem_status pcs_register_backends(pcsem_context *context) {
    for (size_t i = 0; i < PCS_COUNT(builtins); i++) {
        pcsem_backend backend;
        PCSEM_INIT(&backend);
        backend.name = builtins[i].name;
        backend.rules = PCSEM_RULE_BIT(PCSEM_RULE_EXACTLY_ONE) |
                        PCSEM_RULE_BIT(PCSEM_RULE_AT_MOST_ONE) |
                        PCSEM_RULE_BIT(PCSEM_RULE_ANY_NUMBER);
        backend.gives_min_marginals = builtins[i].method.gives_beliefs;
        backend.binary_only = builtins[i].method.binary_only;
        backend.user = (void *)&builtins[i].method;
        backend.solve = solve_by_method;
        PCS_TRY(pcsem_register_backend(context, &backend));
    }
    return PCSEM_OK;
}
