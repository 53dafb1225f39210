# Fit, score, explain and evaluate detectors. Versions agree with constraints.txt.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - charset-normalizer =3.5.2
  - fastexcel =0.18.0
  - joblib =1.6.0
  - lazy-loader =0.6
  - llvmlite =0.50.0
  - numba =0.68.0
  - numpy =2.4.6
  - pandas =3.0.6
  - polars =1.44.2
  - pyarrow =25.0.0
  - pydantic =2.14.1
  - scikit-learn =1.9.1
  - scipy =1.17.1
  - pip
  - pip:
      - clevercsv ==0.8.5
