# The jobs' libraries, for `--sdm conda`. The jobs take tilewise itself from the workflow's copy.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - fastcluster=1.3.0
  - ftfy=6.3.1
  - h5py=3.16.0
  - jinja2=3.1.6
  - jsonschema=4.26.0
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.5.4
  - pyarrow=25.0.0
  - python-xxhash=3.7.0
  - pyyaml=6.0.3
  - scipy=1.18.1
  - threadpoolctl=3.7.0
  - xopen=2.1.0
  - pip
  - pip:
      - py-horned-owl==2.0.0
      - pyoxigraph==0.5.13
      - pystemmer==3.1.0
      - python-calamine==0.12.0
