rule split_snapshots:
    input:
        code=code("split_snapshots"),
        network=layout.network("{dataset}"),
        stamp=layout.stamp("{dataset}", "split_snapshots"),
    output:
        layout.snapshots("{dataset}"),
    log:
        layout.log("{dataset}", "split_snapshots"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=scaled(800, 70),
        runtime=scaled(10, 1),
    params:
        settings=lambda w: own(w).snapshots.model_dump_json(),
    shell:
        command("--network {input.network:q} --settings {params.settings:q} --out {output:q}")


rule extract_dimensions:
    input:
        code=code("extract_dimensions"),
        network=layout.network("{dataset}"),
        snapshots=layout.snapshots("{dataset}"),
        stamp=layout.stamp("{dataset}", "extract_dimensions"),
    output:
        layout.dimensions("{dataset}"),
    log:
        layout.log("{dataset}", "extract_dimensions"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=scaled(1200, 100),
        runtime=scaled(10, 5),
    params:
        # Snakemake ignores changes in a parameter that takes `input`, so adding a study reruns no other.
        studies=lambda w, input: own(w).studies,
        most=lambda w: own(w).dimensions,
        seed=settings.seed,
    shell:
        command(
            "--network {input.network:q} --snapshots {input.snapshots:q} "
            "--studies {params.studies} --most {params.most} --seed {params.seed} --out {output:q}"
        )
