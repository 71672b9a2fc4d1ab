# The libraries of the `tables` jobs, for `--sdm conda`. Add what your own functions import.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - ftfy=6.3.1
  - jinja2=3.1.6
  - jsonschema=4.26.0
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.5.4
  - pyarrow=25.0.0
  - pyyaml=6.0.3
  - scipy=1.18.1
  - xopen=2.1.0
  - pip
  - pip:
      - duckdb==2.0.1
      - formulaic==1.2.2
      - pandas==3.1.2
      - python-calamine==0.12.0
      - scikit-learn==1.9.1
