rule describe_network:
    input:
        code=code("describe_network"),
        network=layout.network("{dataset}"),
        stamp=layout.stamp("{dataset}", "describe_network"),
    output:
        layout.overview("{dataset}"),
    log:
        layout.log("{dataset}", "describe_network"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=scaled(1000, 80),
        runtime=scaled(15, 2),
    params:
        seed=settings.seed,
    shell:
        command("--network {input.network:q} --seed {params.seed} --out {output:q}")


rule draw_figures:
    input:
        code=lambda w: figure_code("draw_figures", [w.study]),
        tables=layout.tables("{dataset}", "{study}"),
        stamp=layout.stamp("{dataset}", "{study}", "draw_figures"),
    output:
        layout.figures("{dataset}", "{study}"),
    log:
        layout.log("{dataset}", "{study}", "draw_figures"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=15,
    params:
        only=as_json(settings.figures),
    shell:
        command("--tables {input.tables:q} --only {params.only:q} --out {output:q}")


rule write_summary:
    input:
        code=figure_code("write_summary", {study for _, study in plan.studies}),
        tables=tables_of(*plan.studied),
        claims=[ROOT / "config" / "claims.yaml"] if settings.claims else [],
        stamp=layout.stamp("summary", "write_summary"),
    output:
        layout.summary,
    log:
        layout.log("summary", "write_summary"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=15,
    params:
        only=as_json(settings.figures),
    shell:
        command("--tables {input.tables:q} --claims {input.claims:q} --only {params.only:q} --out {output:q}")


rule write_report:
    input:
        code=code("write_report"),
        templates=package_files("report/templates"),
        summary=layout.summary,
        overviews=[layout.overview(name) for name in plan.studied],
        figures=[layout.figures(*pair) for pair in plan.studies],
        tables=tables_of(*plan.studied),
        stamp=layout.stamp("summary", "write_report"),
    output:
        page=report(layout.report, caption="../report/report.rst", category="report"),
        record=layout.record,
    log:
        layout.log("summary", "write_report"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        settings=lambda w: settings.model_dump_json(exclude_defaults=True),
    shell:
        command("--settings {params.settings:q}")


rule write_explorer:
    input:
        code=code("write_explorer"),
        templates=package_files("report/templates"),
        networks=[layout.network(name) for name in plan.studied],
        overviews=[layout.overview(name) for name in plan.studied],
        tables=tables_of(*plan.studied),
        stamp=layout.stamp("summary", "write_explorer"),
    output:
        layout.explorer,
    log:
        layout.log("summary", "write_explorer"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=scaled(1000, 80),
        runtime=scaled(15, 2),
    params:
        settings=lambda w: settings.model_dump_json(exclude_defaults=True),
    shell:
        command("--settings {params.settings:q}")


rule export_network:
    input:
        code=code("export_network"),
        network=layout.network("{dataset}"),
        dimensions=layout.dimensions("{dataset}"),
        tables=lambda w: tables_of(w.dataset),
        stamp=layout.stamp("{dataset}", "export_network"),
    output:
        layout.export("{dataset}"),
    log:
        layout.log("{dataset}", "export_network"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=scaled(1000, 80),
        runtime=scaled(15, 2),
    params:
        settings=lambda w: settings.model_dump_json(exclude_defaults=True),
    shell:
        command("--settings {params.settings:q} --dataset={wildcards.dataset:q}")
