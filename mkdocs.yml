site_name: torchwhy
site_description: One answer for each PyTorch question, with the snippets run and their real output shown.
site_url: !ENV [TORCHWHY_SITE_URL, null]
repo_url: !ENV [TORCHWHY_REPO_URL, null]
edit_uri: !ENV [TORCHWHY_EDIT_URI, edit/main/docs/]
copyright: MIT licence. Not an official PyTorch site, and not affiliated with the PyTorch Foundation.

nav:
  - Home: index.md
  - Answers: answers/index.md  # the topics and their answers are filled in from the pages
  - Error messages: errors.md
  - Walkthroughs:
      - notebooks/loss-broadcasting.py
      - notebooks/batchnorm-train-eval.py
      - notebooks/softmax-before-cross-entropy.py
  - What changed between releases: changes.md
  - Status: status.md
  - Guide:
      - manual/lookup.md
      - manual/your-program.md
      - Finding silent mistakes: manual/audit.md
      - manual/scan.md
      - manual/doctor.md
      - manual/releases.md
      - manual/coding-assistants.md
  - Reference:
      - manual/commands.md
      - manual/page-format.md
      - manual/verification.md
      - manual/simulator.md
      - manual/history.md
      - manual/ranking.md
      - manual/ci.md
      - manual/architecture.md
      - manual/extending.md
      - manual/benchmarks.md
not_in_nav: /answers/
exclude_docs: |
  conftest.py
  demand.tsv
  __pycache__/
watch: [snippets, search]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # no request to another host
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features: [content.action.edit, content.code.copy, navigation.indexes, navigation.path]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

extra:
  generator: false

# The torchwhy plugin adds the rest, so that the verifier and the site read the same Markdown.
markdown_extensions:
  - toc: {permalink: true, permalink_title: ""}

plugins:
  - torchwhy
  - mkdocs-jupyter:
      include: ["notebooks/*.py"]
      ignore: ["*.md"]
      execute: !ENV [TORCHWHY_RUN_NOTEBOOKS, true]
      allow_errors: false
      include_source: true
