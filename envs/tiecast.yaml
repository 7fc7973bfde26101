# What the jobs import under `snakemake --sdm conda`. The workflow lends them tiecast itself.
# Versions are those of requirements.txt, or the newest before it where conda-forge lags.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - bokeh=3.9.2
  - chardet=7.4.3
  - filelock=4.2.0
  - fonttools=4.67.0
  - itables=2.7.3
  - jinja2=3.1.6
  - lazy-loader=0.6
  - lightgbm=4.7.0
  - llvmlite=0.50.0
  - matplotlib-base=3.11.2
  - networkx=3.6.1
  - numba=0.68.0
  - numpy=2.4.6
  - pandas=3.0.6
  - pillow=12.3.0
  - platformdirs=4.13.0
  - psutil=7.2.2
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - python-calamine=0.6.1
  - pyyaml=6.0.3
  - rdata=1.1.0
  - requests=2.34.2
  - rustworkx=0.18.1
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - threadpoolctl=3.7.0
  - urllib3=2.8.0
