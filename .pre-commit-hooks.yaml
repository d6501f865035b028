- id: symbolic
  name: symbolic check
  description: Check the derivations in LaTeX, Markdown and notebook files.
  entry: symbolic check --allow-empty
  language: python
  files: (?i)\.(tex|ltx|rnw|snw|md|markdown|qmd|rmd|rmarkdown|ipynb)$
  require_serial: true
