# Label, fit, explain and evaluate diagnoses. Versions agree with constraints.txt.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - joblib =1.6.0
  - lazy-loader =0.6
  - lightgbm =4.7.0=cpu*
  - lime =0.2.0.1
  - numba =0.68.0
  - numpy =2.4.6
  - pandas =3.0.6
  - pyarrow =25.0.0
  - pydantic =2.14.1
  - pytorch-cpu =2.13.0
  - scikit-learn =1.9.1
  - scipy =1.17.1
  - shap =0.51.0
  - xgboost =3.2.0=cpu*
