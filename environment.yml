# Run from the project's root. Versions are listed once, in pyproject.toml.
name: spa-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15  # h5py has no wheels for later versions yet
  - pip
  - pip:
      - .
