# Every detector on every dataset with known faults: results/studies/scoreboard/.
# PyOD's three need `pip install pyod`. For local copies of the data: --config mirror=FOLDER.
datasets:
  skab: { public: skab }
  skab_anomaly_free: { public: skab_anomaly_free }
  asd: { public: asd }
  edp_wind: { public: edp_wind }
  engine: { simulate: { machine: engine, interval: 5min }, inject: engine_patterns }
  radar: { simulate: radar }

analyses:
  skab: &runs
    kind: anomaly
    dataset: skab
    train_rows: 400
    compare: &rivals [forest, svm, mahalanobis, ecod, pca, knn]
  skab_anomaly_free: { <<: *runs, dataset: skab_anomaly_free }
  asd: { kind: anomaly, dataset: asd, train_until: 2020-02-01, compare: *rivals }
  edp_wind: &turbines
    kind: warning
    dataset: edp_wind
    train_until: 2017-06-01
    sensors: ["*Temp*", Blds_PitchAngle_Avg]
    conditions: [Grd_Prod_Pwr_Avg, Gen_RPM_Avg, Amb_WindSpeed_Avg, Amb_Temp_Avg]
    compare: *rivals
  edp_wind_warm: # not the defaults: cool is harmless, and false alarms may be spent
    <<: *turbines
    compare: []
    harmless: { "*Temp*": below }
    sweep: { false_alarm_budget: [null, 0.5, 1, 2] }
  engine: { kind: anomaly, dataset: engine, compare: *rivals }
  radar: { kind: warning, dataset: radar, train_until: 2017-12-01, compare: *rivals }
