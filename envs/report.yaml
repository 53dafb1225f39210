# Draw figures and write the page. Versions agree with constraints.txt.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - jinja2 =3.1.6
  - lazy-loader =0.6
  - matplotlib-base =3.11.2
  - numpy =2.4.6
  - pandas =3.0.6
  - pillow =12.3.0
  - plotly =7.1.0
  - pyarrow =25.0.0
  - scipy =1.17.1
  - seaborn =0.13.2
