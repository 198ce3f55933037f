site_name: roughbayes
site_description: Readable rules and Bayesian predictions from a table
strict: true
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: null
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            members_order: source
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight
nav:
  - Start here: index.md
  - Walkthroughs:
      - walkthroughs/whom-to-call.md
      - walkthroughs/holes-and-gaps.md
      - walkthroughs/rough-set-study.md
  - Bring a table: [tables.md, columns.md, spec.md, small-samples.md, scale.md]
  - Learn from it: [classes.md, rules.md, subgroups.md, evaluation.md, report.md]
  - Predict and decide: [predictor.md, predict.md, decisions.md, scorecard.md, checking.md]
  - Find what is missing: [filling.md, unseen.md]
  - Use a model elsewhere: [model-file.md, sql.md, scikit-learn.md]
  - Study rough sets: [rough-sets.md, dominance.md, fuzzy-rough.md]
  - Look up: [commands.md, library.md, reference.md]
  - How it works: [fit.md, accuracy.md, speed.md, architecture.md]
