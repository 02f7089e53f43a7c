# Runs Proofmark's checks on each pull request, with no service, bot account or model.
# Copy this to .gitea/workflows or .forgejo/workflows, and set the variable PROOFMARK_URL to the
# address of a release's program, such as .../proofmark-linux-amd64.
name: Proofmark

on: pull_request

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge base and the history of fixes are needed.
          fetch-depth: 0
          persist-credentials: false
      - name: Review
        env:
          PROOFMARK_URL: ${{ vars.PROOFMARK_URL }}
          BASE: origin/${{ github.event.pull_request.base.ref }}
          HEAD: ${{ github.event.pull_request.head.sha }}
        run: |
          program=$(mktemp)
          curl --fail --silent --show-error --location --output "$program" "$PROOFMARK_URL"
          chmod +x "$program"
          "$program" review --no-model --base "$BASE" --head "$HEAD" --fail-on error
