rule estimate_mechanisms:
    input:
        code=code("estimate_mechanisms"),
        data=lambda w: study_job(w).files(),
        stamp=layout.stamp("{dataset}", "{study}", "estimate_mechanisms"),
    output:
        tables=layout.tables("{dataset}", "{study}"),
        effects=layout.tables("{dataset}", "{study}").with_name("effects.csv"),
    log:
        layout.log("{dataset}", "{study}", "estimate_mechanisms"),
    wildcard_constraints:
        study="mechanisms",
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=scaled(2000, 130),
        runtime=scaled(30, 10),
    params:
        job=lambda w: study_job(w).model_dump_json(),
        interactions=lambda w: as_json("interactions" in own(w).studies),
    shell:
        command("--job {params.job:q} --interactions {params.interactions} --out {output.tables:q}")
