name: labcore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=1.24
  - pandas>=2.1
  - openpyxl>=3.1.5
  - matplotlib-base>=3.8
  - contourpy>=1.2
  - pillow>=10.3
  - ipywidgets>=7.8.1
  - jupyterlab>=4.3
  - ipykernel>=6.29.5
  - nbformat>=5.10.4
  - jinja2>=3.1.4
  - psutil>=6.0
  - nbclient>=0.10
  - tornado>=6.4
  - msgspec>=0.19
  - markdown-it-py>=4.0
  - mdit-py-plugins>=0.6
  - nh3>=0.3.2
  - pygments>=2.15
  - xlrd>=2.0.1
  - ipython>=8.20
  # For the tests. Those in a browser skip: conda-forge has no Playwright for Python.
  - pytest>=8.3
  - pytest-xdist>=3.8
  - nbval>=0.11
  - hypothesis>=6.112
  - scipy>=1.13
  - scikit-learn>=1.5
  - pyyaml>=6.0.1
  - babel>=2.14
  - pip
  - pip:
      - -e .  # with math-core and JupyterLab's Chinese menus, which conda-forge lacks
