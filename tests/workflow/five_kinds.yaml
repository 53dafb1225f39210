datasets:
  pumps: { files: "logs/{asset}/*.csv", events: faults.csv }
  radar: { simulate: { machine: radar, start: 2018-04-01, end: 2018-10-01 } }
  lng:
    simulate: { machine: engine, ship: lng, days: 24, interval: 1min, format: csv }
    resample: 5min
    inject:
      scenarios: { behaviour: 1, target: &target ME(S) 1 CYL EXH GAS TEMP H, limit: 600 }
  pump: { simulate: { machine: pump, recordings: 2, turns: 20 } }
  rig: { files: rig.csv, label: fault }
analyses:
  health: { kind: anomaly, dataset: pumps, persistence: 3 }
  watch: { kind: warning, dataset: radar, detector: svm, sweep: { threshold: [0, 0.1] } }
  exhaust:
    { kind: forecast, dataset: lng, target: *target, window: 3.5h, horizon: 1h, limit: 600,
      steps: 7, stride: 30min, epochs: 4, area: 0.1 }
  faults:
    { kind: compound, dataset: pump, recipe: published, paper: false, splits: random, folds: 2,
      filter_epochs: 1 }
  causes:
    { kind: diagnosis, dataset: rig, model: mlp, epochs: 20, folds: 2, explained_rows: 2,
      seeds: [0, 1] }
