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
