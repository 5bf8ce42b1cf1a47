- id: uptake-check
  name: uptake check
  description: Find where the staged changes break a lesson's path check or text check.
  entry: uptake check --staged
  language: python
  pass_filenames: false
  always_run: true  # a commit may only delete files
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
