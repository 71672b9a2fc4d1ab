# The libraries of `optimize`, for `--sdm conda`. A user's function runs in this environment too.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jinja2=3.1.6
  - jsonschema=4.26.0
  - matplotlib-base=3.11.2
  - numpy=2.5.4
  - pyarrow=25.0.0
  - python-xxhash=3.7.0
  - pyyaml=6.0.3
  - scipy=1.18.1
  - pip
  - pip:
      - moocore==0.3.2
      - pandas==3.1.2
      - pymoo==0.6.2
