usage:
  mandatory-flags:
    desc: >-
      The rules import the tiecast package, so install it beside Snakemake first,
      with `pip install .` in a clone of the same release.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
