# The CPU peers, kept apart so that the tests do not need them.
name: strida-bench
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy
  - scipy
  - pytorch-cpu
  - jax
  - jaxlib=*=cpu*
