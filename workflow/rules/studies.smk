rule classify_behavior:
    input:
        code=study_code("evaluate_study"),
        data=lambda w: study_job(w).files(),
    output:
        layout.scores("{dataset}", "{study}", "{shard}"),
    log:
        layout.log("{dataset}", "{study}", "evaluate_study-{shard}"),
    wildcard_constraints:
        study="behavior",
    conda:
        ENVIRONMENT
    threads: spare_threads
    resources:
        mem_mb=scaled(2000, 150),
        runtime=scaled(30, 3),
    params:
        job=lambda w: study_job(w).model_dump_json(),
        shards=settings.shards,
    shell:
        command("--job {params.job:q} --shard {wildcards.shard} --shards {params.shards} --out {output:q}")


use rule classify_behavior as train_factor_graph with:
    wildcard_constraints:
        study="ties|closure",


use rule classify_behavior as predict_links with:
    wildcard_constraints:
        study="links",


rule conclude_study:
    input:
        code=study_code("conclude_study"),
        data=lambda w: study_job(w).files(),
        scores=lambda w: [layout.scores(w.dataset, w.study, shard) for shard in range(settings.shards)],
        pairs=lambda w: declarable(plan.pair_files(w.dataset, w.study)),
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
    conda:
        ENVIRONMENT
    threads: spare_threads
    resources:
        mem_mb=scaled(2000, 150),
        runtime=scaled(30, 2),
    params:
        job=lambda w: study_job(w).model_dump_json(),
        top=settings.top,
        pairs=lambda w: as_json(checksums(plan.pair_files(w.dataset, w.study))),
    shell:
        command(
            "--job {params.job:q} --scores {input.scores:q} --top {params.top} "
            "--pairs {params.pairs:q} --out {output.tables:q}"
        )


rule export_splits:
    input:
        code=study_code("export_splits"),
        data=lambda w: study_job(w).files(),
    output:
        layout.splits("{dataset}", "{study}"),
    log:
        layout.log("{dataset}", "{study}", "export_splits"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000, 150),
        runtime=scaled(30, 1),
    params:
        job=lambda w: study_job(w).model_dump_json(),
    shell:
        command("--job {params.job:q} --out {output:q}")
