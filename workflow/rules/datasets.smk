# No code is an input here: a verified file is the same whatever fetched it.
rule download_dataset:
    output:
        layout.download("{folder}", "{file}"),
    log:
        layout.log("downloads", "{folder}", "{file}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        script=ROOT / "scripts" / "download_dataset.py",
        entry=lambda w: plan.entry_with(w.folder, w.file).model_dump_json(),
    shell:
        command("--entry {params.entry:q} --out {output:q}", script="params.script")


rule convert_dataset:
    input:
        code=code("convert_dataset"),
        files=lambda w: declarable(plan.source_files(w.dataset)),
        stamp=layout.stamp("{dataset}", "convert_dataset"),
    output:
        layout.network("{dataset}"),
    log:
        layout.log("{dataset}", "convert_dataset"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=scaled(800, 70),
        runtime=scaled(10, 2),
    params:
        source=lambda w: own(w).source.model_dump_json(),
        seed=lambda w: settings.seed if own(w).source.synthetic else 0,
        checksums=lambda w: as_json(checksums(own(w).source.local_files())),
        downloads=lambda w: layout.download(""),
    shell:
        command(
            "--source {params.source:q} --seed {params.seed} --checksums {params.checksums:q} "
            "--downloads {params.downloads:q} --out {output:q}"
        )
