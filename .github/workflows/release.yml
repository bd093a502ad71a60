# Only the jobs that run none of this repository's code or dependencies can write.
name: Release

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      gate:
        description: Refuse a release that is clearly worse than the last
        type: boolean
        default: true

permissions: {}

concurrency:
  group: release
  cancel-in-progress: false

jobs:
  build:
    name: Verify and train
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          fetch-depth: 0 # the history says who added each record
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - name: Install
        run: pip install ".[site]" build
      - name: Verify
        run: camels verify records
      - name: Fetch the last release
        run: |
          mkdir -p build
          count=$(gh release list --exclude-drafts --exclude-pre-releases --limit 1 --json tagName --jq length)
          if [ "$count" = 0 ]; then
            cp -r camels/shipped build/previous
          else
            gh release download --pattern '*.json' --dir build/previous
          fi
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
      - name: Train
        run: camels release --out build/release --previous build/previous --repo "$GITHUB_REPOSITORY" "$GATE"
        env:
          GATE: ${{ github.event_name == 'workflow_dispatch' && !inputs.gate && '--no-gate' || '--gate' }}
      - name: Pack
        run: |
          rm -r camels/shipped
          cp -r build/release camels/shipped
          cp -r build/release build/assets
          python -m build --wheel --outdir build/assets
          camels export --records build/release --format parquet --out build/assets
          cd build/assets
          sha256sum -- *.whl *.parquet >> SHA256SUMS
      - name: Build the site
        run: camels site --out build/site --model build/release --repo "$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: assets
          path: build/assets
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: build/site

  publish:
    name: Publish the release
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to create the release and its tag
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: assets
          path: assets
      - name: Publish
        run: |
          tag="model-$GITHUB_RUN_NUMBER.$GITHUB_RUN_ATTEMPT"
          gh release create "$tag" assets/* --draft --target "$GITHUB_SHA" --title "$tag" \
            --notes "Run 'camels update' to use this model, or install the wheel, which holds it."
          gh release edit "$tag" --draft=false --latest
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  deploy:
    name: Deploy the site
    needs: publish
    # The Pages site of a private repository is usually public, so there it takes a decision.
    if: ${{ !github.event.repository.private || vars.CAMELS_PAGES == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write # to deploy
      id-token: write # to prove to Pages which workflow deploys
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
