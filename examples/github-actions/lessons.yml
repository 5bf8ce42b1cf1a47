# Publishes the lessons of each merged pull request to Notion. See docs/teams.md.
name: Lessons

# A push has the secrets even when it merges a fork's pull request. So the job must never run the
# repository's code, or put a pull request's text in a script.
on: push

permissions: {}

jobs:
  publish:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      # Before the checkout, so that no file of the repository has a say in it.
      - name: Install uptake
        env:
          UPTAKE_SOURCE: ${{ vars.UPTAKE_SOURCE }}
        run: pipx install "uptake[notion] @ ${UPTAKE_SOURCE:?Set it to git+https://…@COMMIT}"
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      # One push can merge several pull requests, as a merge queue's does.
      - name: Read the descriptions
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          numbers=$(
            jq -r '.commits[].id' "$GITHUB_EVENT_PATH" | while read -r commit; do
              gh api "repos/$GITHUB_REPOSITORY/commits/$commit/pulls" || exit
            done | jq '.[] | select(.merged_at) | .number' | sort -nu
          )
          for number in $numbers; do
            gh api "repos/$GITHUB_REPOSITORY/pulls/$number" | uptake from-pr --event -
          done
      - name: Publish
        env:
          NOTION_TOKEN: ${{ secrets.NOTION_TOKEN }}
          NOTION_PARENT_PAGE_ID: ${{ secrets.NOTION_PARENT_PAGE_ID }}
        run: uptake sync notion
