# Build with `camels site --out DIR`, which first adds the generated pages to a copy of site/.
site_name: CaMeLS
site_description: Which recommender algorithm should I use on my data? A leaderboard of donated scores.
copyright: Records are CC0, the code MIT. The data sets belong to those who made them.
docs_dir: site
site_dir: build/site # a build empties this folder, and the default is `site`
use_directory_urls: false

# No repo_url and no fonts: with either, the theme would call other hosts.
theme:
  name: material
  font: false
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features: [navigation.tabs, navigation.sections, navigation.top, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark colours }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light colours }

extra:
  generator: false
extra_css: [assets/site.css]
extra_javascript:
  - { path: assets/site.js, type: module }

markdown_extensions:
  - admonition
  - attr_list
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

validation:
  links: { anchors: warn, unrecognized_links: warn }

nav:
  - Home: index.md
  - Leaderboard:
      - Rating: leaderboard/rating.md
      - Ranking: leaderboard/ranking.md
      - How to read it: leaderboard/method.md
  - Data sets: datasets/index.md
  - Algorithms: algorithms/index.md
  - How good is the advice: quality.md
  - Donors: donors.md
  - Downloads: downloads.md
  - Manual:
      - Use it:
          - Getting started: getting-started.md
          - Your data: your-data.md
          - The catalogue: catalogue.md
          - Getting advice: advice.md
          - Tuning: tuning.md
          - Building a recommender: building.md
          - Clusters: clusters.md
      - Take part:
          - Donating: donating.md
          - Trust: trust.md
          - Exporting the scores: export.md
          - Extending: extending.md
          - Hosting: hosting.md
          - Building this site: this-site.md
      - How it works:
          - The protocol: protocol.md
          - Metrics: metrics.md
          - Selection: selection.md
          - Speed: speed.md
          - Limits: limits.md
      - Reference:
          - Commands: reference/commands.md
          - Python: reference/python.md
          - Record format: reference/record.md
