rule score_tests:
    input:
        code=experiment_code("score_tests"),
        data=lambda w: study_job(w).files(),
        stamp=layout.stamp("{dataset}", "{study}", "score_tests-{shard}"),
    output:
        layout.ranges("{dataset}", "{study}", "{shard}"),
    log:
        layout.log("{dataset}", "{study}", "score_tests-{shard}"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=study_memory,
        runtime=scaled(30, 15),
    params:
        job=lambda w: study_job(w).model_dump_json(),
        shards=settings.shards,
    shell:
        command("--job {params.job:q} --shard {wildcards.shard} --shards {params.shards} --out {output:q}")


rule classify_behavior:
    input:
        code=experiment_code("evaluate_study"),
        data=lambda w: study_job(w).files(),
        ranges=lambda w: plan.ranges(w.dataset, w.study),
        stamp=layout.stamp("{dataset}", "{study}", "evaluate_study-{shard}"),
    output:
        layout.scores("{dataset}", "{study}", "{shard}"),
    log:
        layout.log("{dataset}", "{study}", "evaluate_study-{shard}"),
    wildcard_constraints:
        study="behavior",
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=study_memory,
        runtime=scaled(30, 15),
    params:
        job=lambda w: study_job(w).model_dump_json(),
        shards=settings.shards,
    shell:
        command(
            "--job {params.job:q} --shard {wildcards.shard} --shards {params.shards} "
            "--ranges {input.ranges:q} --out {output:q}"
        )


use rule classify_behavior as train_factor_graph with:
    wildcard_constraints:
        study="ties|closure",


use rule classify_behavior as predict_links with:
    wildcard_constraints:
        study="links|interactions",


rule fit_model:
    input:
        code=study_code("fit_model"),
        data=lambda w: study_job(w).files(),
        stamp=layout.stamp("{dataset}", "{study}", "fit_model"),
    output:
        layout.model("{dataset}", "{study}"),
    log:
        layout.log("{dataset}", "{study}", "fit_model"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=study_memory,
        runtime=scaled(30, 10),
    params:
        job=lambda w: study_job(w).model_dump_json(),
        snapshots=lambda w: own(w).snapshots.model_dump_json(),
    shell:
        command("--job {params.job:q} --snapshots {params.snapshots:q} --out {output:q}")


rule apply_model:
    input:
        code=study_code("apply_model"),
        data=lambda w: study_job(w).files(),
        model=layout.model("{dataset}", "{study}"),
        pairs=lambda w: declarable(plan.pair_files(w.dataset, w.study)),
        stamp=layout.stamp("{dataset}", "{study}", "apply_model-{shard}"),
    output:
        layout.answers("{dataset}", "{study}", "{shard}"),
    log:
        layout.log("{dataset}", "{study}", "apply_model-{shard}"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=study_memory,
        runtime=scaled(30, 10),
    params:
        job=lambda w: study_job(w).model_dump_json(),
        top=settings.top,
        pairs=lambda w: as_json(checksums(plan.pair_files(w.dataset, w.study))),
        shards=settings.shards,
    shell:
        command(
            "--job {params.job:q} --model {input.model:q} --top {params.top} --pairs {params.pairs:q} "
            "--shard {wildcards.shard} --shards {params.shards} --out {output:q}"
        )


rule conclude_study:
    input:
        code=experiment_code("conclude_study"),
        data=lambda w: study_job(w).files(),
        scores=every_shard(layout.scores),
        model=layout.model("{dataset}", "{study}"),
        answers=every_shard(layout.answers),
        stamp=layout.stamp("{dataset}", "{study}", "conclude_study"),
    output:
        tables=layout.tables("{dataset}", "{study}"),
        metrics=report(
            layout.tables("{dataset}", "{study}").with_name("metrics.csv"),
            caption="../report/metrics.rst",
            category="{study}",
            labels={"dataset": "{dataset}"},
        ),
        predictions=layout.tables("{dataset}", "{study}").with_name("predictions.csv"),
    log:
        layout.log("{dataset}", "{study}", "conclude_study"),
    wildcard_constraints:
        study="|".join(PREDICTIVE_STUDIES),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=study_memory,
        runtime=scaled(30, 10),
    params:
        job=lambda w: study_job(w).model_dump_json(),
    shell:
        command(
            "--job {params.job:q} --scores {input.scores:q} --model {input.model:q} "
            "--answers {input.answers:q} --out {output.tables:q}"
        )


rule export_splits:
    input:
        code=experiment_code("export_splits"),
        data=lambda w: study_job(w).files(),
        stamp=layout.stamp("{dataset}", "{study}", "export_splits"),
    output:
        layout.splits("{dataset}", "{study}"),
    log:
        layout.log("{dataset}", "{study}", "export_splits"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=study_memory,
        runtime=scaled(30, 5),
    params:
        job=lambda w: study_job(w).model_dump_json(),
    shell:
        command("--job {params.job:q} --out {output:q}")
