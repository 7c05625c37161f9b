- id: qa-orch
  name: qa-orch
  description: Runs qa-orch's rule checks on what is staged. It needs qa-orch on the PATH.
  entry: qa-orch review --staged --quiet --executor none
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
