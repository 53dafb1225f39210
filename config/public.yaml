# Real machines, under each dataset's own protocol. The files are downloaded and checked against
# their SHA-256. To use local copies instead: --config mirror=FOLDER (see docs/datasets.md).
datasets:
  skab: { public: skab }
  skab_anomaly_free: { public: skab_anomaly_free }
  asd: { public: asd }
  edp_wind: { public: edp_wind }
  phm09_spur: { public: phm09_spur }
  pmsm_inverter: { public: pmsm_inverter }
  solar_thermal: &solar
    public: solar_thermal
    sensors: ["Temperatur Sensor 1 *", "Temperatur Sensor 2 *", "Temperatur Sensor 3 *",
              "Temperatur Sensor 4 *"] # the live ones: collector first
    period: [2018-01-01, null] # the months without a break
  solar_injected:
    <<: *solar
    inject: { scenarios: { behaviour: 4, target: &collector "Temperatur Sensor 1 *", limit: 200 } }

analyses:
  # The leaderboard's protocol: per run, train on 400 rows and pool the counts of the rest.
  skab: { kind: anomaly, dataset: skab, recipe: published, train_rows: 400 }
  skab_recommended:
    { kind: anomaly, dataset: skab, train_rows: 400, compare: &rivals [forest, svm, mahalanobis] }
  skab_anomaly_free:
    { kind: anomaly, dataset: skab_anomaly_free, recipe: published, train_rows: 400, paper: false }
  skab_anomaly_free_recommended:
    { kind: anomaly, dataset: skab_anomaly_free, train_rows: 400, compare: *rivals }
  # The published split: each server's test part starts on this date.
  asd: { kind: anomaly, dataset: asd, train_until: 2020-02-01, compare: *rivals }

  # June to December 2017 is scored. The 24-month window holds all that came before each month.
  edp_wind:
    kind: warning
    dataset: edp_wind
    recipe: published
    train_until: 2017-06-01
    # The temperatures, the pitch angle, and the operating point
    sensors: &watched ["*Temp*", Blds_PitchAngle_Avg]
    conditions: &weather [Grd_Prod_Pwr_Avg, Gen_RPM_Avg, Amb_WindSpeed_Avg, Amb_Temp_Avg]
  edp_wind_recommended:
    kind: warning
    dataset: edp_wind
    train_until: 2017-06-01
    sensors: *watched
    conditions: *weather
    compare: *rivals

  # Two folds: train on one recording of each condition and speed, and test on the other.
  phm09_spur: { kind: compound, dataset: phm09_spur, recipe: published, folds: 2 }
  phm09_spur_recommended: { kind: compound, dataset: phm09_spur, folds: 2 }

  # Five consecutive blocks of each class
  pmsm_inverter_recommended: { kind: diagnosis, dataset: pmsm_inverter }
  pmsm_inverter:
    { kind: diagnosis, dataset: pmsm_inverter, recipe: published, split: grouped, folds: 5, patience: 5 }
  # The collector's temperature as it is, and with faults whose pre-symptoms are known.
  solar_thermal:
    { kind: forecast, dataset: solar_thermal, target: *collector, window: 24h, horizon: [1h, 3h] }
  solar_injected: &injected
    { kind: forecast, dataset: solar_injected, target: *collector, window: 12h, horizon: 2h,
      limit: 200 }
  solar_injected_published: # shortened as forecast_4 is in papers.yaml
    { <<: *injected, recipe: published, steps: 24, stride: 30min, epochs: 6 }
