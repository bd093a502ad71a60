# The verifier comes from the base branch, and the pull request is only read. GitHub takes this file from the pull
# request, though, so a pass means nothing if that changes .github/. Everything is verified again on main.
name: Donation

# No path filter: a required check that is filtered out would stay pending.
on: pull_request

permissions: {}

concurrency:
  group: donation-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    name: Verify donation
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      HEAD: ${{ github.event.pull_request.head.sha }}
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          path: donation
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - name: Install the base branch
        run: pip install ./base
      - name: Fetch the newest model
        run: camels update --repo "$GITHUB_REPOSITORY" || echo "Comparing with the packaged model instead."
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Verify
        run: |
          if git -C donation diff --quiet "$BASE...$HEAD" -- records; then
            echo "Nothing under records/ changes, so this is no donation." > "$GITHUB_STEP_SUMMARY"
          else
            camels verify donation --base "$BASE" --head "$HEAD" --summary "$GITHUB_STEP_SUMMARY"
          fi
